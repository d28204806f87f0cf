import { IstokError, UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { findOpenRun, findRun, listLatestRuns, type Run } from "../../domain/run/runs.ts";
import { findTask } from "../../domain/task/tasks.ts";
import type { RunTarget } from "../../services/run/target.ts";
import type { OperationContext } from "./operation_context.ts";

/** The input that identifies a run, by its ID or by its task. */
interface RunReference {
  run_id?: string;
  task_id?: string;
  lease_id?: string;
}

/** Finds the run `run_id`, or else the open or latest run of `task_id`. */
export async function findTargetRun(
  context: OperationContext,
  { run_id, task_id }: RunReference,
): Promise<Run> {
  if (run_id) return context.read((tx) => findRun(tx, run_id));
  if (!task_id) {
    throw new UsageError(
      "run_id or task_id is required.",
      createHint`Add ${citeArgument("task_id")} with the task's number; ${citeCommand("run list")} shows the runs.`,
      { field: "run_id" },
    );
  }
  const project = await context.resolveProject();
  return context.read((tx) => {
    const task = findTask(tx, project.id, task_id);
    const run = findOpenRun(tx, task.id) ?? listLatestRuns(tx, task.id, 1).at(0);
    if (run) return run;
    throw new IstokError(
      "not_found",
      `Task ${task.number} has no run.`,
      createHint`Open one with ${citeCommand("task start", { task_id: task.number })}.`,
    );
  });
}

/** Resolves the run that `reference` identifies, and the checkouts of its project that the caller is in. */
export async function resolveRunTarget(context: OperationContext, reference: RunReference): Promise<RunTarget> {
  const { id, project_id } = await findTargetRun(context, reference);
  return {
    runId: id,
    leaseId: reference.lease_id,
    isNamedById: !!reference.run_id,
    callerCheckouts: await context.resolveCallerCheckouts(project_id),
  };
}
