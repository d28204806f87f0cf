import { mapConcurrently } from "../../base/concurrency.ts";
import { type GeneratedFiles, listGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { findSubmission, type Submission } from "../../domain/merge/submissions.ts";
import { deleteTaskWorktree, listTaskWorktrees, type TaskWorktree } from "../../domain/merge/worktrees.ts";
import type { Project } from "../../domain/project/projects.ts";
import { listOpenRuns } from "../../domain/run/runs.ts";
import { getTaskById, isClosed } from "../../domain/task/tasks.ts";
import { removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import { type Branch, isAncestor, listWorktrees, readBranch, readMergeBase } from "../../system/git/branches.ts";
import { readHeadCommit } from "../../system/git/commits.ts";
import { GitError } from "../../system/git/errors.ts";
import { runGit } from "../../system/git/run_git.ts";
import { diffTrees, listDirtyPaths } from "../../system/git/trees.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import { deleteScanCache } from "../../system/scan/scan.ts";
import { formatList } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { hashWorkingFile } from "../submission/entries.ts";
import { refreshMergeStatus } from "../submission/refresh_status.ts";
import { loadTargetBranch } from "../submission/target_branch.ts";
import { getSetupLogPath, getTaskLockPath, lockWorktreeList } from "./create.ts";
import { discardSpare, getClaimedSparePath, getInitialIndexPath, storeSpare } from "./spares.ts";
import { moveToTrash } from "./trash.ts";

export interface WorktreeCleanup {
  removed: string[];
  /** The worktrees of merged, cancelled or deleted tasks that hold work which exists nowhere else. */
  kept: { task: number; path: string; reason: string }[];
}

export interface RemovalOptions {
  dryRun?: boolean;
  /** Keeps the files as spares for new worktrees, until `discardSpares` is called. */
  keepsSpares?: boolean;
}

/**
 * Removes the worktrees and branches of closed tasks, except those that hold anything that the target lacks.
 * Their files stay in the trash until `deleteTrash` is called.
 */
export async function removeFinishedWorktrees(
  context: ServiceContext,
  project: Project,
  { dryRun, keepsSpares = false }: RemovalOptions,
): Promise<WorktreeCleanup> {
  const cleanup: WorktreeCleanup = { removed: [], kept: [] };
  const worktrees = await context.read((tx) =>
    listTaskWorktrees(tx, project.id).filter(({ task_id }) => isClosed(getTaskById(tx, task_id)))
  );
  const repository = worktrees.length > 0 && project.root ? findGitLocation(project.root)?.root : undefined;
  if (!repository) return cleanup;
  await refreshMergeStatus(context, project, worktrees.map(({ task_id }) => task_id));
  const targets = new Map<string | undefined, Promise<Branch | undefined>>();
  /** The removals wait for each other here, since waiting for the lock of the worktree list polls. */
  let lastRemoval: Promise<unknown> = Promise.resolve();
  /** Returns why the worktree is kept, null if it is removed, or undefined if its task still needs it. */
  const removeIfFinished = async (worktree: TaskWorktree): Promise<string | null | undefined> => {
    using lock = tryAcquireFileLock(getTaskLockPath(context.paths, worktree.task_id));
    if (!lock) return undefined;
    const { task, submission, isInUse, generatedFiles } = await context.read((tx) => ({
      task: getTaskById(tx, worktree.task_id),
      submission: findSubmission(tx, worktree.task_id),
      isInUse: listOpenRuns(tx, project.id).some(({ checkout }) => checkout === worktree.checkout),
      generatedFiles: listGeneratedFiles(tx, worktree.checkout),
    }));
    const merged = submission?.merge_commit ? submission : undefined;
    if (!isClosed(task) || isInUse || (task.state === "done" && submission && !merged)) return undefined;
    const target = await targets.getOrInsertComputed(
      merged?.target ?? undefined,
      (name) => loadTargetBranch(context, project.id, repository, name),
    );
    try {
      const branch = await readBranch(repository, worktree.branch);
      const reason = await findUniqueWork(repository, worktree, branch, target, merged, generatedFiles);
      if (reason || dryRun) return reason ?? null;
      const removal = lastRemoval.then(() =>
        removeWorktree(context, project.id, repository, worktree, branch, keepsSpares)
      );
      lastRemoval = removal.catch(() => {});
      return await removal ? null : "it is locked";
    } catch (error) {
      // One damaged worktree does not stop the removal of the others.
      if (error instanceof GitError) return error.message;
      throw error;
    }
  };
  const reasons = await mapConcurrently(worktrees, navigator.hardwareConcurrency + 1, removeIfFinished);
  for (const [index, { root, task_id }] of worktrees.entries()) {
    const reason = reasons[index];
    if (reason === null) cleanup.removed.push(root);
    if (!reason) continue;
    const { number } = await context.read((tx) => getTaskById(tx, task_id));
    cleanup.kept.push({ task: number, path: root, reason });
  }
  return cleanup;
}

/** Describes the commits or uncommitted files of `worktree` that are in neither `target` nor the merged submission. */
async function findUniqueWork(
  repository: string,
  { root, checkout }: TaskWorktree,
  branch: Branch | undefined,
  target: Branch | undefined,
  merged: Submission | undefined,
  generatedFiles: GeneratedFiles,
): Promise<string | undefined> {
  if (!target) return "the target branch does not exist";
  const hasDirectory = !!statIfPresent(root);
  if (hasDirectory && findGitLocation(root)?.root !== root) return "it is no longer a git worktree";
  const mergedFiles = new Map(merged?.files.filter(({ nested }) => !nested).map((file) => [file.path, file]));
  for (const commit of new Set([branch?.commit, hasDirectory ? await readHeadCommit(root) : undefined])) {
    if (!commit) continue;
    const base = await readMergeBase(repository, commit, merged?.merge_commit ?? target.commit);
    if (!base) return `commit ${commit.slice(0, 8)} is unrelated to ${target.name}`;
    // At completion, uncommitted edits may have superseded the committed version of a submitted file.
    const unmerged = (await diffTrees(repository, base, commit)).filter(({ path, after }) =>
      commit === merged?.head_commit ? !mergedFiles.has(path) : mergedFiles.get(path)?.after !== after
    );
    if (unmerged.length > 0 && !await isAncestor(repository, commit, target.commit)) {
      return `it has unmerged commits that change ${formatList(unmerged.map(({ path }) => path), 3)}`;
    }
  }
  const uncommittedPaths: string[] = [];
  for (const path of hasDirectory ? await listDirtyPaths(root) : []) {
    const hash = await hashWorkingFile(`${root}/${path}`);
    const generatedEntry = generatedFiles.get(`${root}/${path}`.slice(checkout.length + 1));
    if (hash !== mergedFiles.get(path)?.after_hash && !(hash && generatedEntry?.endsWith(hash))) {
      uncommittedPaths.push(path);
    }
  }
  return uncommittedPaths.length > 0 ? `it has uncommitted changes to ${formatList(uncommittedPaths, 3)}` : undefined;
}

/** Returns false if `worktree` is locked. */
async function removeWorktree(
  context: ServiceContext,
  projectId: string,
  repository: string,
  worktree: TaskWorktree,
  branch: Branch | undefined,
  keepsSpare: boolean,
): Promise<boolean> {
  using _lock = await lockWorktreeList(context, projectId);
  const listedWorktrees = await listWorktrees(repository);
  const { own = [], others = [] } = Object.groupBy(
    listedWorktrees,
    ({ root }) => root === worktree.root ? "own" : "others",
  );
  if (own[0]?.isLocked) return false;
  const { paths } = context;
  const indexPath = getInitialIndexPath(worktree.root);
  if (keepsSpare && statIfPresent(worktree.root) && statIfPresent(indexPath)) {
    storeSpare(paths, projectId, worktree);
  } else {
    moveToTrash(paths, worktree.root);
    removeIfPresent(indexPath);
    await deleteScanCache(worktree.checkout, paths.scanCache);
  }
  await discardSpare(paths, getClaimedSparePath(worktree.root));
  if (own.length > 0) await runGit(repository, ["worktree", "remove", "--force", worktree.root], { detached: true });
  if (branch && !others.some((listed) => listed.branch === branch.name)) {
    await runGit(repository, ["update-ref", "-d", `refs/heads/${branch.name}`, branch.commit], { detached: true });
  }
  removeIfPresent(getSetupLogPath(worktree));
  await context.write((tx) => deleteTaskWorktree(tx, worktree.task_id));
  removeIfPresent(getTaskLockPath(context.paths, worktree.task_id));
  removeIfPresent(context.paths.getDispatchLockPath(worktree.task_id));
  return true;
}
