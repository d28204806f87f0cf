const releaseCallbacks = new Set<() => void>();

/** Registers a callback that frees a cache. A server calls it through releaseCaches when it becomes idle. */
export function registerIdleCleanup(release: () => void): void {
  releaseCallbacks.add(release);
}

export function releaseCaches(): void {
  for (const release of releaseCallbacks) release();
}

/** Runs a major collection. The executable runs Deno with `--expose-gc`; from source there is no `gc`, and it is skipped. */
export function collectHeapGarbage(flavor: "regular" | "last-resort"): void {
  (globalThis as { gc?(options: { type: "major"; flavor: string }): void }).gc?.({ type: "major", flavor });
}
