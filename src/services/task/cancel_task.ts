import type { Role } from "../../base/actor.ts";
import { requireRole } from "../../base/authorization.ts";
import type { Project } from "../../domain/project/projects.ts";
import { canContinueRun } from "../../domain/run/leases.ts";
import { endRun } from "../../domain/run/lifecycle.ts";
import { findOpenRun, requireStale } from "../../domain/run/runs.ts";
import { findTask, type Task } from "../../domain/task/tasks.ts";
import { cancelTask } from "../../domain/task/transitions.ts";
import { saveRunDiff } from "../diff/task_change.ts";
import { loadEvidence } from "../evidence/checkout_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { changeTask, type TaskTarget } from "./change_task.ts";

/** Cancels the task and its open run. Cancelling another agent's run requires the supervisor `role`. */
export async function cancelTaskAndRun(
  context: ServiceContext,
  project: Project,
  role: Role,
  request: TaskTarget & { reason?: string; if_unclaimed?: boolean },
): Promise<{ task: Task }> {
  const openRun = await context.read((tx) => findOpenRun(tx, findTask(tx, project.id, request.task_id).id));
  const evidence = openRun && await loadEvidence(context, openRun);
  await saveRunDiff(context, openRun);
  return changeTask(context, project, request, (tx, task) => {
    const run = findOpenRun(tx, task.id);
    if (run && request.if_unclaimed) requireStale(run);
    if (run && !run.stale && !canContinueRun(tx, run, {})) {
      requireRole(role, "supervisor", "cancel a task that another agent holds");
    }
    if (run) endRun(tx, run, { status: "cancelled", summary: "The task was cancelled.", evidence });
    return cancelTask(tx, task, request.reason);
  });
}
