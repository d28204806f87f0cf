import { runGit, splitNulRecords } from "../git/run_git.ts";
import type { Scan } from "../scan/scan.ts";
import { storeExportedFiles, storeWorkingFiles } from "./sources.ts";
import type { ContentStore, FileVersion } from "./store.ts";

export interface ChangedFile {
  path: string;
  change: "added" | "modified" | "deleted";
  before: FileVersion | null;
  after: FileVersion | null;
}

/** Changed files, sorted by path. `store` has the content of both sides, except content that exceeds a limit. */
export interface Change {
  files: ChangedFile[];
  store: ContentStore;
}

/** Returns the difference between `commit` and `scan`, including untracked files. */
export async function loadChangeSinceCommit(store: ContentStore, scan: Scan, commit: string): Promise<Change> {
  // Unlike `git diff`, `diff-index` never rewrites the index. It also lists files whose stat data alone has changed.
  const args = ["diff-index", "-z", "--name-only", "--relative", "--end-of-options", commit, "--"];
  const paths = new Set(splitNulRecords(await runGit(scan.root, args)));
  for (const [path, { tracked }] of scan.files) if (!tracked) paths.add(path);
  const versions = await storeExportedFiles(store, scan.root, commit, [...paths]);
  return await buildChange(store, scan, new Map(paths.values().map((path) => [path, versions.get(path) ?? null])));
}

/** Compares each of `baseVersions` (null: the file did not exist) with `scan`, and stores the content in `scan`. */
export async function buildChange(
  store: ContentStore,
  scan: Scan,
  baseVersions: ReadonlyMap<string, FileVersion | null>,
): Promise<Change> {
  const files = [...baseVersions.keys()].sort().flatMap((path): ChangedFile[] => {
    const before = baseVersions.get(path)!;
    const file = scan.files.get(path);
    if (before?.hash === file?.hash && before?.mode === file?.mode) return [];
    const after = file ? { hash: file.hash, mode: file.mode } : null;
    return [{ path, change: !before ? "added" : after ? "modified" : "deleted", before, after }];
  });
  const presentPaths = files.filter(({ after }) => after).map(({ path }) => path);
  await storeWorkingFiles(store, scan.root, presentPaths.map((path) => [path, scan.files.get(path)!]));
  return { files, store };
}

/** The files in which a scratch checkout differs from the checkout. Null removes a file. */
export type Replacements = Map<string, { mode: number; content: Uint8Array } | null>;

/** Returns the replacements that revert every file of change, except those whose old content is unavailable. */
export function buildBaseReplacements({ files, store }: Change): Replacements {
  const replacements: Replacements = new Map();
  for (const { path, before } of files) {
    const content = before && store.read(before.hash);
    if (content !== undefined) replacements.set(path, content && { mode: before!.mode, content });
  }
  return replacements;
}
