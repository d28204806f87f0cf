import type { Project } from "../../domain/project/projects.ts";
import { type CallerCheckouts, continueRunIfOwned } from "../../domain/run/leases.ts";
import { findOpenRun } from "../../domain/run/runs.ts";
import { recordEvent } from "../../domain/task/events.ts";
import { getTaskById, type Task } from "../../domain/task/tasks.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { changeTask, type TaskTarget } from "./change_task.ts";

/** Adds an event to a task's history. If the caller holds the open run, renews its lease and links the event to it. */
export function addToHistory(
  context: ServiceContext,
  project: Project,
  callerCheckouts: CallerCheckouts,
  input: TaskTarget & { body: string },
  kind: "comment" | "progress",
): Promise<{ task: Task }> {
  // For a comment, --dir only selects the project; it does not move the run.
  const effectiveCheckouts = kind === "progress"
    ? callerCheckouts
    : { cwdCheckout: callerCheckouts.explicitCheckout ?? callerCheckouts.cwdCheckout };
  return changeTask(context, project, input, (tx, task) => {
    const ownRun = continueRunIfOwned(tx, findOpenRun(tx, task.id), effectiveCheckouts);
    recordEvent(tx, task.id, { kind, body: input.body, runId: ownRun?.id });
    return getTaskById(tx, task.id);
  });
}
