import { statIfPresent } from "../fs/files.ts";
import { computeHash, hashFile } from "../fs/hashing.ts";
import { readFileStats } from "./file_stats.ts";
import { readFileStat } from "./stat_reader.ts";
import type { StatSignature } from "./stat_signature.ts";

/** An input of a listing: a walked directory (with a trailing slash), or a git or ignore file, which may be absent. */
export type CacheDependency = readonly [path: string, statSignature: StatSignature, content: string, isRacy: boolean];

/** `content` is a file's hash, or a directory's entry names, which are hashed only above this length. */
const MAX_UNHASHED_LENGTH = 200;

interface PathState {
  dependency: CacheDependency | Promise<CacheDependency>;
  /** Undefined unless the path is a readable directory. */
  entries?: Deno.DirEntry[];
}

function readPathState(path: string): PathState {
  const { statSignature, isRacy } = readFileStat(path);
  const info = isDirectoryPath(path) ? undefined : statIfPresent(path);
  const entries = isDirectoryPath(path) || info?.isDirectory ? tryReadDirectory(path) : undefined;
  const toDependency = (
    content: string,
  ): CacheDependency => [path, statSignature, content, isRacy];
  if (info?.isFile) return { dependency: hashFile(path, info.size).catch(() => "").then(toDependency) };
  const names = entries ? `/${entries.map(formatEntry).sort().join("/")}` : "";
  return {
    entries,
    dependency: names.length > MAX_UNHASHED_LENGTH ? computeHash(names).then(toDependency) : toDependency(names),
  };
}

function tryReadDirectory(directory: string): Deno.DirEntry[] | undefined {
  try {
    return [...Deno.readDirSync(directory)];
  } catch {
    return undefined;
  }
}

function formatEntry({ name, isDirectory, isFile, isSymlink }: Deno.DirEntry): string {
  return (isDirectory ? "d" : isFile || isSymlink ? "f" : "?") + name;
}

/** Collects dependencies. Track each path before reading it, so that the next scan detects a concurrent change. */
export class DependencyTracker {
  readonly #dependencies = new Map<string, PathState["dependency"]>();

  trackPaths(...paths: string[]): void {
    for (const path of paths) if (!this.#dependencies.has(path)) this.readDirectory(path);
  }

  readDirectory(path: string): Deno.DirEntry[] | undefined {
    const { dependency, entries } = readPathState(path);
    this.#dependencies.set(path, dependency);
    return entries;
  }

  getDependencies(): Promise<CacheDependency[]> {
    return Promise.all(this.#dependencies.values());
  }
}

export function isDirectoryPath(path: string): boolean {
  return path.endsWith("/");
}

export interface RevalidationResult {
  /** The dependencies with current stat signatures. It is the input array itself if none differs. */
  dependencies: readonly CacheDependency[];
  /** The paths of the dependencies that changed. */
  changed: string[];
  /** The number of unchanged dependencies whose stat signatures were updated. */
  refreshedCount: number;
}

/** A new signature alone is not a change: saving a file by rename leaves its directory's entry names the same. */
export async function revalidateDependencies(dependencies: readonly CacheDependency[]): Promise<RevalidationResult> {
  const bytes = new TextEncoder().encode(`${dependencies.map((dependency) => dependency[0]).join("\0")}\0`);
  const signatures = readFileStats("/", { bytes, count: dependencies.length, skippedFieldCount: 0 }).signatures.slice();
  const changed: string[] = [];
  let refreshed: CacheDependency[] | undefined;
  let refreshedCount = 0;
  for (let index = 0; index < dependencies.length; index++) {
    const previous = dependencies[index];
    if (!previous[3] && signatures[index] === previous[1]) continue;
    // The signature of a dependency that is a symlink is that of its target.
    if (!previous[3] && readFileStat(previous[0]).statSignature === previous[1]) continue;
    const current = await readPathState(previous[0]).dependency;
    if (current[2] !== previous[2]) changed.push(current[0]);
    else {
      (refreshed ??= [...dependencies])[index] = current;
      if (!current[3]) refreshedCount++;
    }
  }
  return { dependencies: refreshed ?? dependencies, changed, refreshedCount };
}
