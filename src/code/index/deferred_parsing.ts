import { MIB } from "../../base/limits.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import type { CheckoutIndex, IndexLocation } from "./checkout_index.ts";
import type { Job } from "./jobs.ts";
import { PendingFiles } from "./pending_files.ts";
import { mergeTextSegments } from "./storage/text_storage.ts";

type ParseOptions = Pick<IndexLocation, "signal" | "onProgress"> & { maxThreads?: number };

/** After each such amount of code, a process looks again at what others have parsed in the meantime. */
const CHUNK_BYTES = 32 * MIB;

/** Returns a lock that the one background process of the index in `directory` holds, or undefined if there is one. */
export function tryAcquireBackgroundLock(directory: string): Disposable | undefined {
  return tryAcquireFileLock(`${directory}/background.lock`);
}

/** Whether a background process is parsing for the index in `directory`. */
export function isBeingCompleted(directory: string): boolean {
  const lock = tryAcquireBackgroundLock(directory);
  lock?.[Symbol.dispose]();
  return !lock;
}

/** Adds the pending files at `paths` to the graph, and returns an index that has them. */
export async function parseFiles(
  index: CheckoutIndex,
  paths: string[],
  options: ParseOptions = {},
): Promise<CheckoutIndex> {
  const { database, root, files } = index;
  const jobs = new Map(paths.map((path): [number, Job] => {
    const { contentId, language, size } = files.get(path)!;
    return [contentId, { path, hash: "", language, size, stage: "outline" }];
  }));
  const { analyzeAndStore } = await import("./build.ts");
  await analyzeAndStore(database, { ...options, checkout: root }, [...jobs.values()], options.maxThreads);
  // A new object, so that no graph computed from fewer files is reused.
  return { ...index, pending: new PendingFiles(database, files) };
}

/**
 * Parses every pending file of `index`, except those that have changed since. A background process leaves half of the
 * cores free and starts from the other end, so that it and a process in the foreground share the work.
 */
export async function parseRemainingFiles(
  index: CheckoutIndex,
  { signal, onProgress }: ParseOptions,
  isBackground: boolean = false,
): Promise<CheckoutIndex> {
  const total = index.pending.count;
  const maxThreads = isBackground ? Math.ceil(navigator.hardwareConcurrency / 2) : undefined;
  const attemptedPaths = new Set<string>();
  // The index may be rebuilt or deleted at any time, and its checkout too.
  while (index.pending.count > 0 && statIfPresent(index.database.path) && statIfPresent(index.root)) {
    const paths = index.pending.listPaths().filter((path) => !attemptedPaths.has(path));
    if (paths.length === 0) break;
    const chunk = takeFilesWithin(index, isBackground ? paths : paths.toReversed(), CHUNK_BYTES).sort();
    for (const path of chunk) attemptedPaths.add(path);
    const reportProgress: ParseOptions["onProgress"] = ({ done }) =>
      onProgress?.({ done: total - paths.length + done, total });
    index = await parseFiles(index, chunk, { signal, maxThreads, onProgress: reportProgress });
  }
  if (total > 0 && index.pending.count === 0) await mergeTextSegments(index.database, signal);
  return index;
}

/** Returns `paths` in order, without those whose size would bring the total above `maxBytes`. */
export function takeFilesWithin({ files }: Pick<CheckoutIndex, "files">, paths: string[], maxBytes: number): string[] {
  return paths.filter((path) => {
    const { size } = files.get(path)!;
    if (size > maxBytes) return false;
    maxBytes -= size;
    return true;
  });
}
