/**
 * A spare is the directory of a finished task's worktree, with the index that git wrote when it created that worktree.
 * A new worktree takes a spare's files, so that only those that differ are written and hashed. The index is a copy from
 * before the task began: whatever the task touched no longer matches it, and is written again.
 */
import type { DataPaths } from "../../base/data_paths.ts";
import { generateId } from "../../base/ids.ts";
import { groupByDirectory } from "../../base/paths.ts";
import type { TaskWorktree } from "../../domain/merge/worktrees.ts";
import {
  listDirectory,
  lstatIfPresent,
  PRIVATE_DIRECTORY_OPTIONS,
  readTextIfPresent,
  removeIfPresent,
  statIfPresent,
} from "../../system/fs/files.ts";
import { GitError } from "../../system/git/errors.ts";
import { runGit, splitNulRecords } from "../../system/git/run_git.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import { deleteScanCache, moveScanCache } from "../../system/scan/scan.ts";
import { moveToTrash } from "./trash.ts";

/** A spare that holds only tracked files. */
export interface Spare {
  directory: string;
  /** The checkout that it was, under which its scan is cached. */
  previousCheckout: string;
}

/** Makes git compare every stat field, whatever the repository's settings. */
const STRICT_STAT_ARGS = ["core.trustctime=true", "core.checkStat=default", "core.fsmonitor=false"]
  .flatMap((setting) => ["-c", setting]);

/** Returns the copy of the index with which the worktree at `root` was created. */
export function getInitialIndexPath(root: string): string {
  return `${root}.index`;
}

/** Returns where a spare is while its files move to `root`. If it exists, that worktree is incomplete. */
export function getClaimedSparePath(root: string): string {
  return `${root}.spare`;
}

export function saveInitialIndex(root: string): void {
  copyIndex(`${findGitLocation(root)!.gitDirectory}/index`, getInitialIndexPath(root));
}

/** Makes a spare of a worktree's files. The caller holds the lock of the worktree list. */
export function storeSpare(paths: DataPaths, projectId: string, { root, checkout }: TaskWorktree): void {
  const directory = `${paths.getSpareWorktreesPath(projectId)}/${generateId()}`;
  Deno.mkdirSync(directory, PRIVATE_DIRECTORY_OPTIONS);
  Deno.writeTextFileSync(`${directory}/checkout`, checkout);
  Deno.renameSync(root, `${directory}/files`);
  Deno.renameSync(getInitialIndexPath(root), `${directory}/index`);
}

/** Moves the project's spares to the trash. The caller holds the lock of the worktree list. */
export async function discardSpares(paths: DataPaths, projectId: string): Promise<void> {
  const parent = paths.getSpareWorktreesPath(projectId);
  for (const name of listDirectory(parent)) await discardSpare(paths, `${parent}/${name}`);
  removeIfPresent(parent);
}

/**
 * Takes the newest spare for a worktree of `commit` at `root`, and removes its untracked files. Returns undefined if
 * there is none, or if it could differ from a new checkout. The caller holds the lock of the worktree list.
 */
export async function claimSpare(
  paths: DataPaths,
  projectId: string,
  { repository, root, commit }: { repository: string; root: string; commit: string },
): Promise<Spare | undefined> {
  const parent = paths.getSpareWorktreesPath(projectId);
  const name = listDirectory(parent).sort().at(-1);
  if (!name) return undefined;
  const directory = getClaimedSparePath(root);
  Deno.renameSync(`${parent}/${name}`, directory);
  try {
    const trackedPaths = await loadReusablePaths(repository, `${directory}/index`, commit);
    if (trackedPaths) {
      removeUntrackedEntries(paths, `${directory}/files`, trackedPaths);
      return { directory, previousCheckout: Deno.readTextFileSync(`${directory}/checkout`) };
    }
  } catch (error) {
    // A split index cannot be read without its worktree, and a check may have left another user's files.
    if (!(error instanceof GitError || /\(os error \d+\)/.test(String(error)))) throw error;
  }
  await discardSpare(paths, directory);
}

/** Completes a worktree that git added with `--no-checkout`, as git would have. */
export async function checkOutFromSpare(
  paths: DataPaths,
  spare: Spare,
  { root, checkout }: TaskWorktree,
  commit: string,
): Promise<void> {
  const files = `${spare.directory}/files`;
  // The directory itself stays behind, since a shell or an editor may still have it open.
  for (const name of listDirectory(files)) Deno.renameSync(`${files}/${name}`, `${root}/${name}`);
  copyIndex(`${spare.directory}/index`, `${findGitLocation(root)!.gitDirectory}/index`);
  const options = { readOnly: false, detached: true };
  await runGit(root, [...STRICT_STAT_ARGS, "reset", "--hard", "--no-recurse-submodules", "--quiet"], options);
  await moveScanCache(spare.previousCheckout, checkout, paths.scanCache);
  const hookArgs = ["0".repeat(commit.length), commit, "1"];
  await runGit(root, ["hook", "run", "--ignore-missing", "post-checkout", "--", ...hookArgs], options)
    .finally(() => moveToTrash(paths, spare.directory));
}

export async function discardSpare(paths: DataPaths, directory: string): Promise<void> {
  const checkout = readTextIfPresent(`${directory}/checkout`);
  if (checkout) await deleteScanCache(checkout, paths.scanCache);
  moveToTrash(paths, directory);
}

/** Git uses the mtime of an index to find the entries whose stat fields cannot be trusted. */
function copyIndex(source: string, destination: string): void {
  const mtime = statIfPresent(source)?.mtime;
  if (!mtime) return;
  Deno.copyFileSync(source, destination);
  Deno.utimeSync(destination, mtime, mtime);
}

/** Returns the paths in the index, unless git would skip some of them or now convert their content differently. */
async function loadReusablePaths(repository: string, indexPath: string, commit: string): Promise<string[] | undefined> {
  if (!statIfPresent(indexPath)) return undefined;
  const options = { env: { GIT_INDEX_FILE: indexPath } };
  const [listing, changedAttributes] = await Promise.all([
    runGit(repository, ["ls-files", "-v", "-z", "--sparse"], options),
    runGit(repository, ["diff-index", "--cached", "--name-only", commit, "--", ":(glob)**/.gitattributes"], options),
  ]);
  const records = splitNulRecords(listing);
  const isReusable = !changedAttributes && records.every((record) => record.startsWith("H "));
  return isReusable ? records.map((record) => record.slice(2)) : undefined;
}

/** Unlike `git clean`, it also removes a nested `.git`, a socket, the content of a submodule and a changed mode. */
function removeUntrackedEntries(paths: DataPaths, root: string, trackedPaths: string[]): void {
  const namesByDirectory = groupByDirectory(trackedPaths);
  const directoryMode = 0o777 & ~Deno.umask();
  const cleanDirectory = (prefix: string): void => {
    for (const { name, isDirectory } of [...Deno.readDirSync(`${root}/${prefix}`)]) {
      const path = `${root}/${prefix}${name}`;
      const isTrackedDirectory = namesByDirectory.has(`${prefix}${name}/`);
      if (!namesByDirectory.get(prefix)!.has(name) || isDirectory !== isTrackedDirectory) moveToTrash(paths, path);
      else if (isDirectory) {
        if ((lstatIfPresent(path)!.mode! & 0o777) !== directoryMode) Deno.chmodSync(path, directoryMode);
        cleanDirectory(`${prefix}${name}/`);
      }
    }
  };
  cleanDirectory("");
}
