import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { type CallerCheckouts, continueRun, isRunOwner, listOwnRuns, moveRun } from "../../domain/run/leases.ts";
import { findOpenRun, type Run } from "../../domain/run/runs.ts";
import { findSnapshot } from "../../domain/run/snapshots.ts";
import { isAssignedHere } from "../../domain/task/assignment.ts";
import { buildTaskEdit, createTask, type TaskEditRequest } from "../../domain/task/editing.ts";
import { listTasks } from "../../domain/task/listing.ts";
import { findTask, findTaskIdIfPresent, type Task, type TaskSummary } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { formatList } from "../../text/format.ts";
import type { Snapshot } from "../context/snapshot.ts";
import { takeTriggeredRules } from "../context/triggered_rules.ts";
import { buildHandoffSummary } from "../run/handoff_summary.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { listBlockersWithAbsentWork } from "../submission/blocker_work.ts";
import { detectOverlaps } from "../worktree/overlaps.ts";
import { deliverClaim } from "./claim_delivery.ts";
import {
  type Claim,
  claimExistingTask,
  type ClaimRequest,
  type ClaimScope,
  claimTask,
  loadTaskAndChecks,
} from "./claim_task.ts";
import { pullOnceForClaim, pullTaskForClaim } from "./synced_claim.ts";

/** Resumes the caller's run of the task `reference`, or else claims the task. */
export async function startExistingTask(
  context: ServiceContext,
  scope: ClaimScope,
  reference: string,
  request: ClaimRequest,
): Promise<Claim> {
  if (request.worktree) {
    return claimInScope(
      context,
      scope,
      reference,
      request,
      (worktreeScope) => startExistingTask(context, worktreeScope, reference, { ...request, worktree: false }),
    );
  }
  const { callerCheckouts } = scope;
  // A live lease of this machine needs no confirmation, but another machine may have taken over an expired one.
  const hasLiveLease = await context.read((tx) => {
    const run = findOpenRun(tx, findTaskIdIfPresent(tx, scope.project.id, reference) ?? "");
    return !!run?.lease_id && !run.stale;
  });
  if (!hasLiveLease) reference = await pullTaskForClaim(context, scope.project.id, reference, request);
  const resumed = await resumeRun(context, callerCheckouts, request, (tx) => {
    const run = findOpenRun(tx, findTask(tx, scope.project.id, reference, request.expected_revision).id);
    // A run whose checkout no longer exists can only continue in another checkout.
    const isCheckoutMissing = run && callerCheckouts.explicitCheckout && !statIfPresent(run.checkout);
    return run &&
        isRunOwner(
          tx,
          run,
          isCheckoutMissing ? [run.checkout] : [callerCheckouts.cwdCheckout, callerCheckouts.explicitCheckout],
        )
      ? run
      : undefined;
  });
  return resumed ?? claimExistingTask(context, scope, reference, request);
}

export function resumeOwnRun(
  context: ServiceContext,
  { project, checkout }: ProjectCheckout,
  request: ClaimRequest,
): Promise<Claim | undefined> {
  return resumeRun(context, {}, request, (tx) => listOwnRuns(tx, project.id, checkout).at(0));
}

/** Creates the task in the claim's transaction, so that a failed claim creates no task. */
export async function startNewTask(
  context: ServiceContext,
  scope: ClaimScope,
  title: string,
  request: TaskEditRequest & ClaimRequest,
): Promise<Claim> {
  const { id } = scope.project;
  const text = {
    title,
    description: request.description ?? "",
    acceptance_criteria: request.acceptance_criteria ?? "",
    labels: request.label ?? [],
  };
  const resolveTask = (tx: Tx): Task => createTask(tx, id, { ...buildTaskEdit(tx, id, request), title });
  if (request.worktree) {
    // The worktree is named after the task, so the task comes first, once it is known that git can create one.
    await (await import("../worktree/create.ts")).loadWorktreeSource(context, scope);
    const task = await context.write(resolveTask);
    return await startExistingTask(context, scope, task.id, request).catch((error) => {
      if (!(error instanceof IstokError)) throw error;
      const startCommand = citeCommand("task start", { task_id: task.number, worktree: true });
      const hint =
        createHint`${error.structuredHint} Task ${task.number} was created, so the command is now ${startCommand}.`;
      throw new IstokError(error.code, error.structuredMessage, hint, { ...error.details, task: task.number });
    });
  }
  return claimTask(context, scope, { text, resolveTask, isNew: true }, request);
}

/** Claims the first ready task, and retries with the next one if another agent claims it first. */
export async function startNextTask(
  context: ServiceContext,
  scope: ClaimScope,
  labels: string[] | undefined,
  request: ClaimRequest,
): Promise<Claim> {
  await pullOnceForClaim(context, scope.project.id, request);
  const unavailableIds = new Set<string>();
  let skipped: { task: TaskSummary; blockers: TaskSummary[] } | undefined;
  for (;;) {
    const { tasks, total } = await context.read((tx) =>
      listTasks(tx, scope.project.id, { states: ["ready"], labels }, {
        limit: 2 * unavailableIds.size + 1,
        offset: 0,
      })
    );
    for (const task of tasks) if (task.assignee && !isAssignedHere(task, context.actor)) unavailableIds.add(task.id);
    const nextTask = tasks.find(({ id }) => !unavailableIds.has(id));
    if (!nextTask && tasks.length < total) continue;
    if (!nextTask && skipped) throw createUnmergedBlockerError(skipped.task, skipped.blockers);
    if (!nextTask) {
      throw new IstokError(
        "task_not_ready",
        "No task is ready.",
        createHint`See the others with ${citeCommand("task list")}, or begin one with ${
          citeCommand("task start", { title: "What to do" })
        }.`,
      );
    }
    const checkout = request.worktree ? undefined : scope.checkout;
    const blockers = await listBlockersWithAbsentWork(context, scope.project, nextTask.id, checkout);
    if (blockers.length > 0) {
      skipped ??= { task: nextTask, blockers };
      unavailableIds.add(nextTask.id);
      continue;
    }
    try {
      return await claimInScope(
        context,
        scope,
        nextTask.id,
        request,
        (claimScope) => claimExistingTask(context, claimScope, nextTask.id, request),
      );
    } catch (error) {
      if (!(error instanceof IstokError) || !["active_run_exists", "task_not_ready"].includes(error.code)) throw error;
      unavailableIds.add(nextTask.id);
    }
  }
}

/** Calls `claim` with `scope`, or with the task's own worktree if `request` asks for that. */
async function claimInScope(
  context: ServiceContext,
  scope: ClaimScope,
  reference: string,
  request: ClaimRequest,
  claim: (scope: ClaimScope) => Promise<Claim>,
): Promise<Claim> {
  if (!request.worktree) return claim(scope);
  const { startInWorktree } = await import("./start_in_worktree.ts");
  return startInWorktree(context, scope, reference, request.expected_revision, claim);
}

function createUnmergedBlockerError(task: TaskSummary, blockers: TaskSummary[]): IstokError {
  const numbers = blockers.map(({ number }) => number);
  return new IstokError(
    "task_not_ready",
    `No task is ready here: task ${task.number} needs the work of ${
      formatList(numbers.map((number) => `task ${number}`))
    }, which this checkout lacks.`,
    blockers.some(({ merge_status }) => merge_status !== "merged")
      ? createHint`That work must be merged first, with ${citeCommand("task merge", { task_id: numbers.join(",") })}.`
      : createHint`Pull the target branch and update this checkout from it, or use ${
        citeCommand("task start", { next: true, worktree: true })
      }.`,
    { blockers: numbers },
  );
}

async function resumeRun(
  context: ServiceContext,
  callerCheckouts: CallerCheckouts,
  { full }: ClaimRequest,
  findOwnRun: (tx: Tx) => Run | undefined,
): Promise<Claim | undefined> {
  const state = await context.read(findOwnRun) && await context.write((tx) => {
    const ownRun = findOwnRun(tx);
    if (!ownRun) return undefined;
    const run = moveRun(tx, continueRun(tx, ownRun), callerCheckouts);
    return { run, ...loadTaskAndChecks(tx, run), snapshot: findSnapshot<Snapshot>(tx, run.id) };
  });
  if (!state) return undefined;
  const { task, run, checks, feedback, snapshot } = state;
  const claim = {
    task,
    run,
    resumed: true,
    checks,
    warnings: [],
    feedback,
    overlaps: await detectOverlaps(context, task.id),
    handoff: await buildHandoffSummary(context, task.id),
    snapshot,
  };
  return deliverClaim(context, { ...claim, ...await takeTriggeredRules(context, run), already_delivered: [] }, full);
}
