import { isWithinDirectory } from "../../base/paths.ts";
import type { Freshness } from "../../domain/knowledge/freshness.ts";
import type { Source } from "../../domain/knowledge/items.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { hashFile } from "../../system/fs/hashing.ts";
import { tryResolveRealPath } from "../../system/git/worktrees.ts";

/** Returns undefined unless `path` resolves to a readable file inside checkout. */
export async function hashCheckoutFile(checkout: string, path: string): Promise<string | undefined> {
  const realPath = tryResolveRealPath(`${checkout}/${path}`);
  const info = realPath && isWithinDirectory(checkout, realPath) ? statIfPresent(realPath) : undefined;
  return info?.isFile ? await hashFile(realPath!, info.size).catch(() => undefined) : undefined;
}

/** Returns sources with current file hashes. A deleted file keeps its previous hash, so it remains stale. */
export async function hashSources(checkout: string, sources: Source[]): Promise<Source[]> {
  const hashedSources: Source[] = [];
  for (const source of sources) {
    const hash = source.type === "file" && await hashCheckoutFile(checkout, source.ref);
    hashedSources.push(hash ? { ...source, hash } : source);
  }
  return hashedSources;
}

/**
 * Returns a function that compares source hashes with checkout, reading each file once. If checkout is undefined, no
 * item is stale.
 */
export function createFreshnessChecker(checkout: string | undefined): (sources: Source[]) => Promise<Freshness> {
  const hashes = new Map<string, Promise<string | undefined>>();
  return async (sources) => {
    const changed: string[] = [];
    for (const { type, ref, hash } of sources) {
      if (type !== "file" || !checkout) continue;
      if (await hashes.getOrInsertComputed(ref, () => hashCheckoutFile(checkout, ref)) !== hash) changed.push(ref);
    }
    return { stale: changed.length > 0, changed_sources: changed };
  };
}
