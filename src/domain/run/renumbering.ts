import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import type { Tx } from "../../store/store.ts";
import type { Task } from "../task/tasks.ts";
import { selectRuns } from "./runs.ts";

/** Throws if the caller has an open run on a task that had the number of `task` until a sync renumbered it. */
export function assertNoRenumberedRun(tx: Tx, task: Task): void {
  const [run] = selectRuns(
    tx,
    "r.project_id = ? AND r.status = 'running' AND r.actor_id = ? AND r.previous_task_number = ? AND r.lease_id NOTNULL",
    ...[task.project_id, tx.actor.id, task.number],
  );
  if (!run || run.task_id === task.id) return;
  throw new IstokError(
    "invalid_argument",
    `Your task ${task.number} became task ${run.task_number} in a sync, and task ${task.number} is now another one.`,
    createHint`Finish yours with ${citeCommand("task done", { task_id: run.task_number })}. For the other, run ${
      citeCommand("task start", { task_id: task.number })
    } first.`,
    { task: run.task_number },
  );
}
