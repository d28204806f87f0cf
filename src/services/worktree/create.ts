import type { DataPaths } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import { getShortId } from "../../base/ids.ts";
import { dirname } from "../../base/paths.ts";
import { MINUTE } from "../../base/time.ts";
import { findTaskWorktree, saveTaskWorktree, type TaskWorktree } from "../../domain/merge/worktrees.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { Task } from "../../domain/task/tasks.ts";
import { PRIVATE_DIRECTORY_OPTIONS, resolveSymlinks, statIfPresent } from "../../system/fs/files.ts";
import { acquireFileLock } from "../../system/fs/lock.ts";
import { type Branch, listWorktrees, readBranch } from "../../system/git/branches.ts";
import { runGit } from "../../system/git/run_git.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { requireRepository, requireTargetBranch } from "../submission/target_branch.ts";
import { setUpWorktree } from "./set_up.ts";
import { checkOutFromSpare, claimSpare, discardSpare, getClaimedSparePath, saveInitialIndex } from "./spares.ts";
import { moveToTrash } from "./trash.ts";

/** The checkout that supplies a new worktree's ignored files, and the branch that the worktree starts from. */
export interface WorktreeSource {
  checkout: string;
  root: string;
  target: Branch;
}

const MAX_SLUG_LENGTH = 40;
const CHECKOUT_TIMEOUT_MS = MINUTE;

/** Throws if the project cannot have worktrees. */
export async function loadWorktreeSource(
  context: ServiceContext,
  { project, checkout: callerCheckout }: ProjectCheckout,
): Promise<WorktreeSource> {
  const checkout = project.root && statIfPresent(project.root) ? project.root : callerCheckout;
  const { root } = requireRepository(checkout, "create a worktree");
  return { checkout, root, target: await requireTargetBranch(context, project.id, root, "create a worktree") };
}

/** Returns a real path, as git records it. */
export function getProjectWorktreeDirectory(paths: DataPaths, projectId: string): string {
  return resolveSymlinks(`${paths.worktrees}/${getShortId(projectId)}`);
}

/** Serializes the creation, claim and removal of the worktree of task `taskId`. */
export function getTaskLockPath(paths: DataPaths, taskId: string): string {
  return `${paths.worktrees}/locks/${taskId}`;
}

/** Serializes changes to the list of a project's worktrees, which git does not. */
export function lockWorktreeList(
  context: Pick<ServiceContext, "paths" | "signal">,
  projectId: string,
): Promise<Disposable> {
  return acquireFileLock(`${context.paths.worktrees}/locks/${projectId}`, context.signal);
}

/** Returns the task's worktree, after creating it or completing its setup if needed. The caller holds the task's lock. */
export async function ensureTaskWorktree(
  context: ServiceContext,
  task: Task,
  source: WorktreeSource,
): Promise<TaskWorktree> {
  let worktree = await context.read((tx) => findTaskWorktree(tx, task.id));
  if (worktree && statIfPresent(getClaimedSparePath(worktree.root))) {
    // A process was killed while it filled this worktree, so nobody has worked in it.
    if (statIfPresent(`${worktree.root}/.git`)) await waitForCheckout(context, worktree.root);
    moveToTrash(context.paths, worktree.root);
    await discardSpare(context.paths, getClaimedSparePath(worktree.root));
  }
  if (!worktree || !statIfPresent(`${worktree.root}/.git`)) {
    using _lock = await lockWorktreeList(context, task.project_id);
    const planned = worktree = { ...worktree ?? await planWorktree(context.paths, task, source), is_set_up: 0 };
    // The row comes first, so that a crash leaves no worktree that Istok does not know.
    await context.write((tx) => saveTaskWorktree(tx, planned));
    context.progress?.(`Creating a worktree on ${planned.branch}`);
    await addWorktree(context.paths, task.project_id, planned, source);
  }
  if (worktree.is_set_up) return worktree;
  await waitForCheckout(context, worktree.root);
  await setUpWorktree(context, task.project_id, source, worktree, getSetupLogPath(worktree));
  const finished = { ...worktree, is_set_up: 1 };
  await context.write((tx) => saveTaskWorktree(tx, finished));
  return finished;
}

/** The `git worktree add` of a process that was killed goes on, and keeps the worktree locked until its files are there. */
async function waitForCheckout({ clock, signal }: ServiceContext, root: string): Promise<void> {
  const lockPath = `${requireRepository(root, "set up a worktree").gitDirectory}/locked`;
  for (const deadline = clock.now() + CHECKOUT_TIMEOUT_MS; statIfPresent(lockPath); await clock.sleep(100)) {
    signal?.throwIfAborted();
    if (clock.now() < deadline) continue;
    throw new IstokError(
      "git_failed",
      `Cannot set up the worktree ${root}: git has not finished creating it.`,
      "Unless git is still running, delete that directory, and repeat this.",
    );
  }
}

export function getSetupLogPath({ root }: TaskWorktree): string {
  return `${root}.log`;
}

/** Chooses a branch and a directory that do not exist. */
async function planWorktree(
  paths: DataPaths,
  task: Task,
  source: WorktreeSource,
): Promise<Omit<TaskWorktree, "is_set_up">> {
  const parent = getProjectWorktreeDirectory(paths, task.project_id);
  const baseName = `${task.number}-${toSlug(task.title)}`;
  for (let attempt = 1;; attempt++) {
    const name = attempt === 1 ? baseName : `${baseName}-${attempt}`;
    const root = `${parent}/${name}`;
    if (statIfPresent(root) || await readBranch(source.root, `istok/${name}`)) continue;
    return {
      task_id: task.id,
      root,
      checkout: root + source.checkout.slice(source.root.length),
      branch: `istok/${name}`,
    };
  }
}

async function addWorktree(
  paths: DataPaths,
  projectId: string,
  worktree: TaskWorktree,
  source: WorktreeSource,
): Promise<void> {
  const { root, branch } = worktree;
  Deno.mkdirSync(dirname(root), PRIVATE_DIRECTORY_OPTIONS);
  const [existingBranch] = await Promise.all([
    readBranch(source.root, branch),
    unregisterMissingWorktree(source.root, root),
  ]);
  const { commit } = existingBranch ?? source.target;
  // A directory that is left at root is not Istok's to replace, and git reports it.
  const spare = statIfPresent(root)
    ? undefined
    : await claimSpare(paths, projectId, { repository: source.root, root, commit });
  const args = existingBranch ? [root, branch] : ["--no-track", "-b", branch, root, commit];
  await runGit(source.root, ["worktree", "add", "--quiet", spare ? "--no-checkout" : "--checkout", ...args], {
    readOnly: false,
    detached: true,
  });
  if (spare) await checkOutFromSpare(paths, spare, worktree, commit);
  saveInitialIndex(root);
}

/** Removes git's record of a worktree whose directory was deleted. `worktree prune` would also remove the user's. */
export async function unregisterMissingWorktree(repository: string, root: string): Promise<void> {
  if (statIfPresent(root) || !(await listWorktrees(repository)).some((listed) => listed.root === root)) return;
  await runGit(repository, ["worktree", "remove", "--force", "--force", root]);
}

function toSlug(title: string): string {
  const words = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z\d]+/g) ?? ["task"];
  const slug = words.join("-");
  return slug.length <= MAX_SLUG_LENGTH ? slug : slug.slice(0, MAX_SLUG_LENGTH + 1).replace(/-[^-]*$|.$/, "");
}
