import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { findTaskWorktree } from "../../domain/merge/worktrees.ts";
import { isRunOwner } from "../../domain/run/leases.ts";
import { requireClaimable } from "../../domain/run/lifecycle.ts";
import { findOpenRun } from "../../domain/run/runs.ts";
import { findTask, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { ensureTaskWorktree, getTaskLockPath, loadWorktreeSource } from "../worktree/create.ts";
import type { Claim, ClaimScope } from "./claim_task.ts";

/** Creates or reuses the worktree of task `reference`, and calls `claim` with a scope that names it. */
export async function startInWorktree(
  context: ServiceContext,
  scope: ClaimScope,
  reference: string,
  expectedRevision: number | undefined,
  claim: (scope: ClaimScope) => Promise<Claim>,
): Promise<Claim> {
  const source = await loadWorktreeSource(context, scope);
  const findStartableTask = (tx: Tx): Task => {
    const task = findTask(tx, scope.project.id, reference, expectedRevision);
    requireStartable(tx, task, scope);
    return task;
  };
  const { id, number } = await context.read(findStartableTask);
  using lock = tryAcquireFileLock(getTaskLockPath(context.paths, id));
  if (!lock) {
    throw new IstokError(
      "active_run_exists",
      `Cannot claim task ${number}: another process is preparing its worktree.`,
      createHint`Take another task with ${citeCommand("task start", { next: true, worktree: true })}.`,
    );
  }
  const { checkout } = await ensureTaskWorktree(context, await context.read(findStartableTask), source);
  const result = await claim({
    ...scope,
    checkout,
    callerCheckouts: { ...scope.callerCheckouts, explicitCheckout: checkout },
  });
  return { ...result, worktree: true };
}

/** Throws unless `task` can be claimed, or the caller's own run of it is in its worktree. */
function requireStartable(tx: Tx, task: Task, { callerCheckouts }: ClaimScope): void {
  const run = findOpenRun(tx, task.id);
  const checkout = findTaskWorktree(tx, task.id)?.checkout;
  if (!run || !isRunOwner(tx, run, [callerCheckouts.cwdCheckout, checkout])) return void requireClaimable(tx, task);
  if (run.checkout === checkout) return;
  throw new IstokError(
    "active_run_exists",
    `Cannot give task ${task.number} a worktree: your run of it is open in ${run.checkout}.`,
    createHint`Continue there without ${citeArgument("worktree")}, or first end the run with ${
      citeCommand("task handoff", { task_id: task.number, note: "Moving to a worktree", release: true })
    }.`,
    { checkout: run.checkout },
  );
}
