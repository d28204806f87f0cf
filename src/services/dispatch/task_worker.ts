import { IstokError } from "../../base/errors.ts";
import {
  type Attempt,
  ATTEMPT_OUTCOMES,
  endAttempt,
  isCountedAttempt,
  listCurrentAttempts,
  openAttempt,
  saveAttemptUsage,
} from "../../domain/dispatch/attempts.ts";
import { findExclusionReason } from "../../domain/dispatch/candidates.ts";
import { listOpenFeedback } from "../../domain/review/reviews.ts";
import { endRun } from "../../domain/run/lifecycle.ts";
import { findOpenRun } from "../../domain/run/runs.ts";
import { getTaskById, isClosed, type Task } from "../../domain/task/tasks.ts";
import { blockTask } from "../../domain/task/transitions.ts";
import { pluralize } from "../../text/format.ts";
import { saveRunDiff } from "../diff/task_change.ts";
import { loadEvidence } from "../evidence/checkout_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { Claim } from "../task/claim_task.ts";
import { startExistingTask } from "../task/start_task.ts";
import type { Governor } from "./governor.ts";
import { evaluateAttempt, loadFingerprint, type Verdict } from "./evaluate_attempt.ts";
import { runAgent } from "./run_agent.ts";
import { createTaskContext, type DispatchSession } from "./session.ts";
import { updateWorktreeAfterFailedMerge } from "./update_worktree.ts";

/**
 * Runs attempts at `task` until it is done or no other should start now, and then releases it. The caller holds the
 * task's lock. Returns false if someone else claimed or changed the task before the first attempt.
 */
export async function runTaskAttempts(session: DispatchSession, governor: Governor, task: Task): Promise<boolean> {
  const context = createTaskContext(session, task.id, session.context.signal);
  let hasAttempted = false;
  try {
    const worktreeNote = await updateWorktreeAfterFailedMerge(context, task);
    for (;;) {
      const claim = await claimTask(session, context, task);
      if (!claim) return hasAttempted;
      const attempts = await context.read((tx) => listCurrentAttempts(tx, task.id));
      const feedback = [describePreviousAttempt(attempts), !hasAttempted && worktreeNote].filter((text) => !!text);
      const attemptCount = attempts.filter(isCountedAttempt).length;
      hasAttempted = true;
      const status = `attempt ${attemptCount + 1} of ${session.maxAttempts}`;
      session.presenter.reportTask({ task: claim.task, status, isActive: true });
      const { outcome, detail } = await runAttempt(session, governor, context, claim, feedback as string[]);
      if (outcome === "completed") return true;
      const { label, counts } = ATTEMPT_OUTCOMES[outcome];
      session.presenter.reportTask({ task: claim.task, status: label, detail, isActive: false });
      const isRetried = outcome === "rejected" || outcome === "timed_out" || outcome === "task_changed";
      if (!isRetried || !governor.canStartAttempt || attemptCount + Number(counts) >= session.maxAttempts) return true;
    }
  } finally {
    await releaseTask(session, task.id);
  }
}

/** Blocks a task that has no attempt left, with the reason why the last one failed. The caller holds its lock. */
export async function blockExhaustedTask(session: DispatchSession, taskId: string): Promise<void> {
  await releaseTask(session, taskId);
  await createTaskContext(session, taskId).write((tx) => {
    const task = getTaskById(tx, taskId);
    if (task.state !== "ready") return;
    const attempts = listCurrentAttempts(tx, taskId).filter(isCountedAttempt);
    const reason = attempts.at(-1)?.detail ?? listOpenFeedback(tx, taskId).at(-1)?.body ?? "";
    blockTask(tx, task, `Not done after ${pluralize(attempts.length, "dispatched attempt")}. ${reason}`.trim());
  });
}

/** Ends the dispatcher's run of the task, if it is open. The work stays in the worktree. */
export async function releaseTask(session: DispatchSession, taskId: string): Promise<void> {
  const context = createTaskContext(session, taskId);
  const run = await context.read((tx) => findOpenRun(tx, taskId));
  if (run?.actor_id !== context.actor.id || !run.lease_id) return;
  const evidence = await loadEvidence(context, run);
  await saveRunDiff(context, run);
  await context.write((tx) => {
    const currentRun = findOpenRun(tx, taskId);
    if (currentRun?.id !== run.id) return;
    const attempt = listCurrentAttempts(tx, taskId).findLast(({ run_id }) => run_id === run.id);
    const status = attempt && isCountedAttempt(attempt) ? "failed" : "cancelled";
    const summary = `Released by the dispatcher${
      attempt?.outcome ? `: ${ATTEMPT_OUTCOMES[attempt.outcome].label}` : ""
    }.`;
    endRun(tx, currentRun, { status, summary, evidence });
  });
}

/** Claims or resumes `task` in its worktree. Returns undefined if it may no longer be dispatched. */
async function claimTask(session: DispatchSession, context: ServiceContext, task: Task): Promise<Claim | undefined> {
  const isEligible = (): Promise<boolean> =>
    session.context.read((tx) => {
      const current = getTaskById(tx, task.id);
      return !isClosed(current) && current.state !== "blocked" && !findExclusionReason(tx, current, session.selection);
    });
  if (!await isEligible()) return undefined;
  try {
    // Each attempt is a new conversation, so it needs the parts that the previous one was sent.
    const request = { worktree: true, full: true };
    const claim = await startExistingTask(context, { ...session.scope, callerCheckouts: {} }, task.id, request);
    // The claim pulls, which can bring in text from others.
    return await isEligible() ? claim : undefined;
  } catch (error) {
    const isTaken = error instanceof IstokError &&
      ["active_run_exists", "task_not_ready", "not_found"].includes(error.code);
    if (!isTaken) throw error;
  }
}

async function runAttempt(
  session: DispatchSession,
  governor: Governor,
  context: ServiceContext,
  claim: Claim,
  feedback: string[],
): Promise<Verdict> {
  const { run } = claim;
  const { presenter, adapter } = session;
  const fingerprint = await loadFingerprint(context, run);
  const prompt = presenter.renderPrompt(claim, feedback);
  const isSelected = !!(session.selection.taskIds?.has(run.task_id) || claim.task.assignee);
  const attemptId = await context.write((tx) => openAttempt(tx, run, adapter.name, isSelected));
  let verdict: Verdict = { outcome: "interrupted", detail: null };
  try {
    const request = { run, attemptId, prompt, budgetUsd: governor.budget.reserve(attemptId) };
    const exit = await runAgent(session, context, request);
    const { usage } = exit.transcript;
    governor.budget.recordUsage(attemptId, usage);
    presenter.reportUsage(governor.budget.usage);
    await context.write((tx) => saveAttemptUsage(tx, attemptId, usage, exit.exitCode));
    if (request.budgetUsd !== undefined && usage.cost_usd === null && exit.exitCode === 0) {
      governor.stop("error", `${adapter.name} reported no cost, so the cost limit cannot be enforced.`);
    }
    verdict = await evaluateAttempt(session, request, exit, fingerprint);
    // The agent's own budget is not the dispatcher's, so repeating the attempt without a limit would never end.
    if (verdict.outcome === "over_budget" && (usage.cost_usd ?? 0) < (request.budgetUsd ?? Infinity)) {
      verdict = { outcome: "rejected", detail: "The agent reached its own cost limit." };
    }
    // The agent can change the task itself, by a comment from another directory, so such retries have a limit too.
    if (verdict.outcome === "task_changed") {
      const attempts = await context.read((tx) => listCurrentAttempts(tx, run.task_id));
      const changeCount = attempts.filter(({ outcome }) => outcome === "task_changed").length;
      if (changeCount >= session.maxAttempts) verdict.outcome = "rejected";
    }
    governor.recordVerdict(run.task_id, attemptId, verdict);
    return verdict;
  } finally {
    await context.write((tx) => endAttempt(tx, attemptId, verdict.outcome, verdict.detail));
  }
}

/** Describes the latest attempt that has something to tell the agent, unless the task was completed since. */
function describePreviousAttempt(attempts: Attempt[]): string | undefined {
  const attempt = attempts.findLast((attempt) => isCountedAttempt(attempt) || attempt.outcome === "task_changed");
  if (attempt?.detail) return `The previous attempt did not finish the task. Its edits are kept.\n${attempt.detail}`;
  return attempts.length > 0 && !attempt ? "An earlier attempt was interrupted. Its edits are kept." : undefined;
}
