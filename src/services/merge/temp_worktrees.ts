import { generateId } from "../../base/ids.ts";
import { basename } from "../../base/paths.ts";
import { listDirectory, removeIfPresent } from "../../system/fs/files.ts";
import { listWorktrees } from "../../system/git/branches.ts";
import { runGit } from "../../system/git/run_git.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { getProjectWorktreeDirectory, lockWorktreeList, unregisterMissingWorktree } from "../worktree/create.ts";

/** Adds a worktree with a detached HEAD at `commit`, for the duration of one merge, and returns its root. */
export async function addTempWorktree(
  context: ServiceContext,
  projectId: string,
  repository: string,
  commit: string,
  files: "--checkout" | "--no-checkout",
): Promise<string> {
  const root = getTempPrefix(context, projectId) + generateId();
  using _lock = await lockWorktreeList(context, projectId);
  await runGit(repository, ["worktree", "add", "--quiet", files, "--detach", root, commit], { detached: true });
  return root;
}

/** Removes the temporary worktrees of merges, including those that a crash left. The caller holds the merge lock. */
export async function removeTempWorktrees(
  context: ServiceContext,
  projectId: string,
  repository: string,
): Promise<void> {
  const prefix = getTempPrefix(context, projectId);
  // Git names its record of a worktree after the directory, and creates the record first.
  const records = listDirectory(`${findGitLocation(repository)?.commonDirectory}/worktrees`);
  if (!records.some((name) => name.startsWith(basename(prefix)))) return;
  using _lock = await lockWorktreeList({ paths: context.paths, signal: undefined }, projectId);
  for (const { root } of await listWorktrees(repository)) {
    if (!root.startsWith(prefix)) continue;
    removeIfPresent(root);
    await unregisterMissingWorktree(repository, root);
  }
}

function getTempPrefix({ paths }: ServiceContext, projectId: string): string {
  return `${getProjectWorktreeDirectory(paths, projectId)}/merge-`;
}
