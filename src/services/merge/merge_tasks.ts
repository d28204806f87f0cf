import type { DataPaths } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { listMergeQueue, type QueueEntry } from "../../domain/merge/queue.ts";
import { findSubmission } from "../../domain/merge/submissions.ts";
import type { Project } from "../../domain/project/projects.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { findTask, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { ContentStore } from "../../system/content/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { acquireFileLock, tryAcquireFileLock } from "../../system/fs/lock.ts";
import { runGit } from "../../system/git/run_git.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { refreshMergeStatus } from "../submission/refresh_status.ts";
import { requireRepository, requireTargetBranch } from "../submission/target_branch.ts";
import { lockWorktreeList } from "../worktree/create.ts";
import { removeFinishedWorktrees, type WorktreeCleanup } from "../worktree/remove.ts";
import { discardSpares } from "../worktree/spares.ts";
import { deleteTrash } from "../worktree/trash.ts";
import { Committer } from "./committer.ts";
import { Integrator } from "./integration.ts";
import { MergeChecker } from "./merge_checks.ts";
import { MergeQueue } from "./merge_queue.ts";
import type { MergeItem, MergeOutcome } from "./outcomes.ts";
import { removeTempWorktrees } from "./temp_worktrees.ts";

export interface MergeRequest {
  /** The tasks' numbers or IDs. If undefined, every done task with unmerged work. */
  references?: string[];
  into?: string;
  dryRun?: boolean;
  /** Keeps the files of removed worktrees for new ones. The caller ends with `removeSpareWorktrees`. */
  keepsSpares?: boolean;
}

export interface MergeResult {
  target: string;
  dry_run: boolean;
  tasks: MergeOutcome[];
  /** The unmerged tasks that were not tried because no task was named. */
  skipped: { number: number; reason: string }[];
  /** How many trees the checks ran on. */
  check_runs: number;
  worktrees: WorktreeCleanup;
}

interface Selection extends Pick<MergeResult, "skipped"> {
  items: MergeItem[];
  alreadyMerged: MergeOutcome[];
}

/** `git merge-tree --write-tree` first appeared in this version. */
const MIN_GIT_VERSION = "2.38";
/** Deleting the worktrees of a large repository takes longer than merging them, so it goes on in the background. */
const MAX_DELETION_WAIT_MS = 200;

/** Merges done tasks into the target branch. One merge runs at a time in a project; others wait for it. */
export async function mergeTasks(
  context: ServiceContext,
  { project, checkout: callerCheckout }: ProjectCheckout,
  { references, into, dryRun = false, keepsSpares }: MergeRequest,
): Promise<MergeResult> {
  const checkout = project.root && statIfPresent(project.root) ? project.root : callerCheckout;
  const repository = requireRepository(checkout, "merge");
  await requireGitVersion(checkout);
  const { name: target } = await requireTargetBranch(context, project.id, checkout, "merge", into);
  using _lock = await acquireFileLock(
    getMergeLockPath(context.paths, project.id),
    context.signal,
    () => context.progress?.("Waiting for another merge"),
  );
  await removeTempWorktrees(context, project.id, checkout);
  const findNamedTasks = (tx: Tx): Task[] | undefined =>
    references?.map((reference) => findTask(tx, project.id, reference));
  await refreshMergeStatus(context, project);
  await refreshMergeStatus(context, project, (await context.read(findNamedTasks))?.map(({ id }) => id) ?? []);
  const { items, alreadyMerged, skipped } = await context.read((tx) => {
    const queue = listMergeQueue(tx, project.id);
    const namedTasks = findNamedTasks(tx);
    return namedTasks ? selectNamedTasks(tx, queue, namedTasks) : selectAllTasks(queue);
  });
  using integrator = new Integrator(repository, new ContentStore(context.paths.content), dryRun);
  const checker = new MergeChecker(context, project.id, checkout, integrator);
  const committer = dryRun ? undefined : new Committer(context, project.id, checkout, integrator);
  const queue = new MergeQueue(context, project, target, { integrator, checker, committer });
  await queue.mergeAll(items).finally(() => removeTempWorktrees(context, project.id, checkout));
  const worktrees = dryRun
    ? { removed: [], kept: [] }
    : await removeFinishedWorktrees(context, project, { keepsSpares });
  if (!dryRun && !keepsSpares) await deleteTrash(context.paths, MAX_DELETION_WAIT_MS);
  return {
    target,
    dry_run: dryRun,
    tasks: [...alreadyMerged, ...items.map(({ task }) => queue.outcomes.get(task.id)!)],
    skipped,
    check_runs: checker.runCount,
    worktrees,
  };
}

/** Removes what finished tasks and interrupted merges of `project` have left in its repository. */
export async function collectWorktreeGarbage(
  context: ServiceContext,
  project: Project,
  dryRun: boolean,
): Promise<WorktreeCleanup> {
  if (
    !dryRun && statIfPresent(getMergeLockPath(context.paths, project.id)) && project.root &&
    findGitLocation(project.root)
  ) {
    using lock = tryAcquireFileLock(getMergeLockPath(context.paths, project.id));
    if (lock) await removeTempWorktrees(context, project.id, project.root);
  }
  const cleanup = await removeFinishedWorktrees(context, project, { dryRun });
  if (!dryRun) await removeSpareWorktrees(context, project.id);
  return cleanup;
}

/** Deletes the project's spares, and the trash. */
export async function removeSpareWorktrees({ paths }: ServiceContext, projectId: string): Promise<void> {
  if (statIfPresent(paths.getSpareWorktreesPath(projectId))) {
    using _lock = await lockWorktreeList({ paths, signal: undefined }, projectId);
    await discardSpares(paths, projectId);
  }
  await deleteTrash(paths);
}

function getMergeLockPath(paths: DataPaths, projectId: string): string {
  return `${paths.worktrees}/locks/merge-${projectId}`;
}

function selectAllTasks(queue: QueueEntry[]): Selection {
  const selection: Selection = { items: [], alreadyMerged: [], skipped: [] };
  const selectedIds = new Set<string>();
  for (const { task, submission, prerequisites } of queue) {
    const blocker = prerequisites.find(({ id }) => !selectedIds.has(id));
    // Work that is missing was probably discarded on purpose.
    const reason = !submission
      ? "its work is on another machine"
      : task.merge_status === "missing"
      ? "its checkout no longer holds its work; name it to merge the kept diff"
      : blocker && `it waits for task ${blocker.number}`;
    if (reason) {
      selection.skipped.push({ number: task.number, reason });
      continue;
    }
    selectedIds.add(task.id);
    selection.items.push({ task, submission: submission!, prerequisites });
  }
  return selection;
}

function selectNamedTasks(tx: Tx, queue: QueueEntry[], tasks: Task[]): Selection {
  const tasksById = new Map(tasks.map((task) => [task.id, task]));
  const alreadyMerged: MergeOutcome[] = [];
  for (const task of tasksById.values()) {
    const { id, number, title, merge_status } = task;
    const submission = findSubmission(tx, id);
    const showHint = createHint`See ${citeCommand("task show", { task_id: number })}.`;
    if (task.state !== "done" || !merge_status) {
      const reason = task.state === "done"
        ? "it has no recorded changes"
        : `it is ${task.state.replace("_", " ")}, not done`;
      throw new IstokError("invalid_transition", `Cannot merge task ${number}: ${reason}.`, showHint, {
        state: task.state,
      });
    }
    if (merge_status === "merged") {
      const detail = `It was already merged${submission ? ` into ${submission.target}` : ""}.`;
      alreadyMerged.push({
        number,
        title,
        outcome: "merged",
        commit: submission?.merge_commit ?? null,
        reopened: false,
        detail,
      });
    } else if (!submission) {
      throw new IstokError(
        "checkout_missing",
        `Cannot merge task ${number}: its work is on another machine.`,
        "Merge it on the machine where it was done.",
      );
    }
  }
  const items = queue.filter((entry): entry is MergeItem => tasksById.has(entry.task.id));
  for (const { task, prerequisites } of items) {
    const blocker = prerequisites.find(({ id }) => !tasksById.has(id));
    if (!blocker) continue;
    throw new IstokError(
      "task_not_ready",
      `Cannot merge task ${task.number}: it builds on task ${blocker.number}, which is not merged.`,
      createHint`Once that is done, merge both: ${
        citeCommand("task merge", { task_id: [blocker.number, ...tasks.map(({ number }) => number)].join(",") })
      }.`,
      { blockers: [blocker.number] },
    );
  }
  return { items, alreadyMerged, skipped: [] };
}

async function requireGitVersion(directory: string): Promise<void> {
  const version = /\d+\.\d+/.exec(await runGit(directory, ["version"]))?.[0] ?? "0";
  if (version.localeCompare(MIN_GIT_VERSION, "en", { numeric: true }) >= 0) return;
  throw new IstokError(
    "git_failed",
    `Cannot merge: it requires git ${MIN_GIT_VERSION}, and this is ${version}.`,
    "Upgrade git.",
  );
}
