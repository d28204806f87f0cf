import { type GitOptions, runGit, splitNulRecords } from "./run_git.ts";

/** A file in a tree as "MODE OBJECT_ID", or null if the tree has no such file. */
export type Entry = string | null;

export interface EntryChange {
  path: string;
  before: Entry;
  after: Entry;
}

/** Keeps a temporary index in one file that covers the whole tree, whatever the repository's settings. */
export const TEMP_INDEX_ARGS = [
  "core.splitIndex",
  "core.sparseCheckout",
  "index.sparse",
  "core.untrackedCache",
  "submodule.recurse",
]
  .flatMap((name) => ["-c", `${name}=false`]);

/** Git matches each entry against each pathspec, and the system limits the size of a command line. */
const MAX_PATH_ARGUMENTS = 300;
const MAX_PATH_ARGUMENTS_LENGTH = 30_000;

/** Makes a diff command print what `parseRawDiff` reads. */
export const RAW_DIFF_ARGS = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames"];

export function getObjectId(entry: string): string {
  return entry.slice(entry.indexOf(" ") + 1);
}

/**
 * Returns the output of `ls-tree -rz` for `treeish`. If `paths` is given, it may omit every other path, so that its time
 * does not depend on the size of the tree.
 */
export async function listTree(
  directory: string,
  treeish: string,
  paths: readonly string[] | undefined,
  { flags = [], ...options }: GitOptions & { flags?: string[] } = {},
): Promise<string> {
  if (paths?.length === 0) return "";
  const pathspecs = paths && canPassAsArguments(paths) ? paths : [];
  const args = ["--literal-pathspecs", "ls-tree", "-rz", ...flags, "--end-of-options", treeish, ...pathspecs];
  return await runGit(directory, args, options);
}

function canPassAsArguments(paths: readonly string[]): boolean {
  return paths.length <= MAX_PATH_ARGUMENTS && paths.join().length <= MAX_PATH_ARGUMENTS_LENGTH;
}

/** Returns the entries of `treeish`, by path from the top of the repository: all, or at least those of `paths`. */
export async function readEntries(
  directory: string,
  treeish: string,
  paths?: readonly string[],
  options?: GitOptions,
): Promise<Map<string, string>> {
  return parseEntries(await listTree(directory, treeish, paths, { ...options, flags: ["--full-tree"] }));
}

/**
 * Fills the temporary index of `env` with at least the entries that `commit` has for `paths` and for the attribute files
 * that apply to them. It runs `update-index`, with `args` and `input` if they are given.
 */
export async function loadTempIndex(
  workTree: string,
  commit: string | null,
  paths: string[],
  { env, args = [], input }: Pick<GitOptions, "env" | "input"> & { args?: string[] },
): Promise<void> {
  const neededPaths = new Set(paths);
  for (const path of paths) {
    for (let end = 0; end >= 0; end = path.indexOf("/", end + 1)) {
      neededPaths.add(`${path.slice(0, end && end + 1)}.gitattributes`);
    }
  }
  let entries = new Map<string, string>();
  if (commit && canPassAsArguments([...neededPaths])) {
    entries = await readEntries(workTree, commit, [...neededPaths], { env });
  } else if (commit) await runGit(workTree, [...TEMP_INDEX_ARGS, "read-tree", "--end-of-options", commit], { env });
  const entryArgs = [...entries].filter(([path]) => neededPaths.has(path))
    .flatMap(([path, entry]) => ["--cacheinfo", `${entry.replace(" ", ",")},${path}`]);
  const updateArgs = ["-c", "core.safecrlf=false", "update-index", "--add", "--replace", ...entryArgs, ...args];
  await runGit(workTree, [...TEMP_INDEX_ARGS, ...updateArgs], { env, input });
}

/** Parses the output of `ls-tree -z` or `ls-files --stage -z`. */
export function parseEntries(listing: string): Map<string, string> {
  return new Map(
    splitNulRecords(listing).map((record) => {
      const tabIndex = record.indexOf("\t");
      const [mode, second, third] = record.slice(0, tabIndex).split(" ");
      return [record.slice(tabIndex + 1), `${mode} ${second.length > third.length ? second : third}`];
    }),
  );
}

export async function diffTrees(
  directory: string,
  before: string,
  after: string,
  options?: GitOptions,
): Promise<EntryChange[]> {
  return before === after
    ? []
    : parseRawDiff(await runGit(directory, ["diff-tree", ...RAW_DIFF_ARGS, before, after], options));
}

export function parseRawDiff(output: string): EntryChange[] {
  const toEntry = (mode: string, objectId: string): Entry => mode === "000000" ? null : `${mode} ${objectId}`;
  return Array.from(
    output.matchAll(/:(\d{6}) (\d{6}) (\w+) (\w+) \w+\0([^\0]+)\0/g),
    ([, oldMode, newMode, oldId, newId, path]) => ({
      path,
      before: toEntry(oldMode, oldId),
      after: toEntry(newMode, newId),
    }),
  );
}

/** Formats the input of `update-index -z --index-info`. `commit` is any object ID, and gives the length of one. */
export function formatIndexInfo(entries: Iterable<readonly [string, Entry]>, commit: string): string {
  // Removals come first, so that a file can replace a directory.
  return [...entries].sort(([, a], [, b]) => Number(!!a) - Number(!!b))
    .map(([path, entry]) => `${entry ?? `0 ${"0".repeat(commit.length)}`}\t${path}\0`).join("");
}

export interface HashFilesOptions {
  gitDirectory: string;
  /** The directory that holds the files. */
  workTree: string;
  indexPath: string;
  /** Supplies the attributes that `workTree` lacks, and the modes that the file system does not record. */
  commit: string | null;
  /** Whether to store the blobs. Otherwise nothing is written to the repository. */
  shouldWrite?: boolean;
  env?: Record<string, string>;
}

/** Returns the entry that `git add` would give each of `paths`, after line ending conversion and clean filters. */
export async function hashFiles(paths: string[], options: HashFilesOptions): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const { gitDirectory, workTree, indexPath, commit, shouldWrite } = options;
  const env = { ...options.env, GIT_DIR: gitDirectory, GIT_WORK_TREE: workTree, GIT_INDEX_FILE: indexPath };
  await loadTempIndex(workTree, commit, paths, {
    env,
    args: [...shouldWrite ? [] : ["--info-only"], "-z", "--stdin"],
    input: paths.map((path) => `${path}\0`).join(""),
  });
  const entries = parseEntries(await runGit(workTree, [...TEMP_INDEX_ARGS, "ls-files", "--stage", "-z"], { env }));
  return new Map(paths.filter((path) => entries.has(path)).map((path) => [path, entries.get(path)!]));
}

/** Returns the paths, from the top of the worktree, that are untracked or differ from HEAD in the index or on disk. */
export async function listDirtyPaths(root: string): Promise<string[]> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
  return [...new Set(splitNulRecords(await runGit(root, args)).map((record) => record.slice(3)))];
}
