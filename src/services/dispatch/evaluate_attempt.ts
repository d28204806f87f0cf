import { type ErrorCode, IstokError } from "../../base/errors.ts";
import { formatDuration } from "../../base/time.ts";
import type { AttemptOutcome } from "../../domain/dispatch/attempts.ts";
import { getRunById, type Run } from "../../domain/run/runs.ts";
import { getTaskById } from "../../domain/task/tasks.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { validateAndCompleteTask } from "../task/complete_task.ts";
import { classifyAgentError, extractErrorText } from "./agent_errors.ts";
import type { AgentExit, AgentRequest } from "./run_agent.ts";
import { createTaskContext, type DispatchSession } from "./session.ts";

export interface Verdict {
  outcome: AttemptOutcome;
  detail: string | null;
}

/** No edit by the agent can fix these, so they stop the dispatcher. */
const FATAL_CODES: ErrorCode[] = ["approval_required", "storage_failed", "incompatible_database"];

/** Returns undefined if the checkout of `run` has been deleted. */
export async function loadFingerprint(context: ServiceContext, run: Run): Promise<string | undefined> {
  return statIfPresent(run.checkout) && (await scanFiles(context, run.checkout)).fingerprint;
}

/** Judges an attempt by the task's state and files. The exit code only helps to explain an attempt that did nothing. */
export async function evaluateAttempt(
  session: DispatchSession,
  { run, prompt }: AgentRequest,
  exit: AgentExit,
  initialFingerprint: string | undefined,
): Promise<Verdict> {
  // A new context first records the checks that were terminated with the agent.
  const context = createTaskContext(session, run.task_id, session.context.signal);
  const { task, currentRun } = await context.read((tx) => ({
    task: getTaskById(tx, run.task_id),
    currentRun: getRunById(tx, run.id),
  }));
  if (task.state === "done") return { outcome: "completed", detail: null };
  if (context.signal?.aborted) return { outcome: "interrupted", detail: null };
  if (exit.problem) return { outcome: "unavailable", detail: exit.problem };
  if (task.state !== "in_progress" && task.state !== "ready") {
    return { outcome: "task_changed", detail: task.blocked_reason ?? `The task is ${task.state}.` };
  }
  if (currentRun.status !== "running") {
    return { outcome: "rejected", detail: `The run ended before the task was done: ${currentRun.summary}` };
  }
  if (exit.transcript.isOverBudget) return { outcome: "over_budget", detail: null };

  const isUnchanged = async (): Promise<boolean> => await loadFingerprint(context, run) === initialFingerprint;
  if (exit.ending === "timed_out") {
    const detail = `The agent was stopped at the timeout of ${formatDuration(session.timeoutMs)}.`;
    return { outcome: await isUnchanged() ? "failed" : "timed_out", detail };
  }
  if (exit.exitCode !== 0 || exit.transcript.error !== undefined) {
    const errorText = extractErrorText(exit.transcript, prompt);
    const detail = `The agent exited with code ${exit.exitCode}${errorText ? `: ${errorText}` : "."}`;
    const hasNoEdits = await isUnchanged();
    // Plain output after an edit may be that of a test.
    const isAgentError = hasNoEdits || exit.transcript.error !== undefined;
    const outcome = classifyAgentError(isAgentError ? errorText : "", exit.exitCode);
    if (outcome || hasNoEdits) return { outcome: outcome ?? "failed", detail };
  }
  session.presenter.reportTask({ task, status: "verifying", isActive: true });
  const error = await tryCompleteTask(context, run, session.adapter.name);
  if (!error) return { outcome: "completed", detail: null };
  if (context.signal?.aborted) return { outcome: "interrupted", detail: null };
  if (FATAL_CODES.includes(error.code)) throw error;
  const detail = session.presenter.renderRejection(error, run.checkout);
  if (error.code === "task_changed") return { outcome: "task_changed", detail };
  // The known agents exit with 0 when their tools are denied.
  return {
    outcome: session.adapter.hasTools && error.code === "no_changes" && await isUnchanged() ? "failed" : "rejected",
    detail,
  };
}

/** Returns the rejection, if there is one. */
async function tryCompleteTask(context: ServiceContext, run: Run, agent: string): Promise<IstokError | undefined> {
  try {
    await validateAndCompleteTask(context, {
      projectId: run.project_id,
      checkout: run.checkout,
      callerCheckouts: { cwdCheckout: run.checkout, explicitCheckout: run.checkout },
      taskReference: run.task_id,
      expectedRevision: undefined,
      note: `Dispatched to ${agent}, which left no note.`,
      override: undefined,
    });
  } catch (error) {
    if (error instanceof IstokError) return error;
    throw error;
  }
}
