import type { Project } from "../../domain/project/projects.ts";
import { type CallerCheckouts, continueRunIfOwned, createLeaseConflictError } from "../../domain/run/leases.ts";
import { endRun } from "../../domain/run/lifecycle.ts";
import { findOpenRun, type Run } from "../../domain/run/runs.ts";
import { recordEvent } from "../../domain/task/events.ts";
import { findTask, getTaskById, type Task } from "../../domain/task/tasks.ts";
import { requireOpen } from "../../domain/task/transitions.ts";
import { saveRunDiff } from "../diff/task_change.ts";
import { loadEvidence } from "../evidence/checkout_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { TaskTarget } from "./change_task.ts";

export interface HandoffRequest extends TaskTarget {
  note: string;
  /** Ends the caller's run, so that the task is ready at once. */
  release?: boolean;
}

export async function recordHandoff(
  context: ServiceContext,
  project: Project,
  callerCheckouts: CallerCheckouts,
  request: HandoffRequest,
): Promise<{ task: Task; run: Run | null }> {
  const openRun = await context.read((tx) => findOpenRun(tx, findTask(tx, project.id, request.task_id).id));
  const releasedRun = openRun && request.release
    ? { ...openRun, checkout: callerCheckouts.explicitCheckout ?? openRun.checkout }
    : undefined;
  const evidence = releasedRun && await loadEvidence(context, releasedRun);
  await saveRunDiff(context, releasedRun);
  return context.write((tx) => {
    const task = findTask(tx, project.id, request.task_id, request.expected_revision);
    requireOpen(task, "hand off");
    const currentRun = findOpenRun(tx, task.id);
    const ownRun = continueRunIfOwned(tx, currentRun, callerCheckouts);
    if (currentRun && !currentRun.stale && !ownRun && request.release) {
      throw createLeaseConflictError(tx, currentRun, "release");
    }
    recordEvent(tx, task.id, { kind: "handoff", body: request.note, runId: ownRun?.id });
    const run = ownRun && request.release
      ? endRun(tx, ownRun, { status: "cancelled", summary: "Handed off.", evidence })
      : ownRun;
    return { task: getTaskById(tx, task.id), run: run ?? null };
  });
}
