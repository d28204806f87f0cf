import { getShortId } from "../../base/ids.ts";
import { compareText } from "../log/change.ts";
import type { Values } from "../rows/shared_table.ts";
import type { MergedRow, MergeState } from "./merge_state.ts";

const OPEN_RUN_SQL = "SELECT id FROM runs WHERE task_id = ? AND status = 'running'";

/**
 * Leaves each task at most one open run. A run with a live lease prevails, then one that the remote has accepted, then
 * the one with the lowest ID. The others are abandoned.
 */
export function repairConcurrentRuns(state: MergeState): void {
  const { log, tx, options } = state;
  const runs = state.getRows("runs");
  const incomingRuns = new Set(runs.values());
  for (const run of incomingRuns) {
    const { task_id, status } = run.rowLog.computeValues();
    const openRunId = status === "running" && tx.db.value<string>(OPEN_RUN_SQL, String(task_id));
    if (openRunId) state.loadRow("runs", openRunId);
  }
  const openRuns = runs.values().map((run) => ({ run, values: run.rowLog.computeValues() }))
    .filter(({ values }) => values.status === "running");
  const getRank = ({ run, values }: { run: MergedRow; values: Values }): number =>
    4 * Number(options.source === "choice" && incomingRuns.has(run)) + 2 * Number(!!values.lease) +
    Number(log.listPublishedIds(run.rowLog).size > 0);
  for (const group of Map.groupBy(openRuns, ({ values }) => values.task_id).values()) {
    const [winner, ...losers] = group
      .sort((a, b) => getRank(b) - getRank(a) || compareText(a.run.rowLog.rowId, b.run.rowLog.rowId));
    const { actor_name, machine } = winner.values;
    const reason = `${actor_name} claimed the task on ${machine} too, in run ${getShortId(winner.run.rowLog.rowId)}.`;
    for (const { run } of losers) endRunInLog(state, run, "abandoned", reason);
  }
}

/** Cancels the open runs of the merge's closed tasks, and returns them. */
export function repairRunsOfClosedTasks(state: MergeState): MergedRow[] {
  const { tx } = state;
  const runTaskIds = state.getRows("runs").values().map(({ rowLog }) => rowLog.changes[0].values.task_id);
  const taskIds = [...state.getRows("tasks").keys(), ...runTaskIds];
  const openRuns = tx.db.all<{ id: string; number: number }>(
    `SELECT r.id, number FROM runs r JOIN tasks t ON t.id = task_id
     WHERE task_id IN (SELECT value FROM json_each(?)) AND status = 'running' AND coalesce(outcome, deleted_at) NOTNULL`,
    JSON.stringify(taskIds),
  );
  return openRuns.map(({ id, number }) => {
    const run = state.loadRow("runs", id);
    endRunInLog(state, run, "cancelled", "The task was closed on another machine.");
    state.result.warnings.push(`Task ${number} was closed on the other machine, so run ${getShortId(id)} was ended.`);
    return run;
  });
}

function endRunInLog(state: MergeState, run: MergedRow, status: string, reason: string): void {
  const summary = `${reason} This run's changes remain in its checkout.`;
  state.appendRepair(run, { status, summary, lease: null, ended_at: state.tx.now, revision: 1 }, {
    field: "status",
    values: { status: "running", summary: null, ended_at: null },
    reason: reason.slice(-500).toWellFormed(),
  });
}
