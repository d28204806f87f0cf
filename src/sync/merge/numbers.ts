import { getNextTaskNumber } from "../../domain/task/editing.ts";
import { captureMentioningEvents } from "../log/capture.ts";
import { compareText } from "../log/change.ts";
import type { MergedRow, MergeState } from "./merge_state.ts";

interface Candidate {
  task: MergedRow;
  number: number;
}

/**
 * Gives each task of the merge a number of its own. Of the tasks that have the same number, a published one keeps it,
 * or else the one with the lowest ID. Then loads the rows that mention a task whose number has changed.
 */
export function assignTaskNumbers(state: MergeState): void {
  const { log, tx } = state;
  const tasks = state.getRows("tasks");
  const candidates: Candidate[] = [];
  // A task that is loaded during the iteration is visited too.
  for (const task of tasks.values()) {
    const number = findPublishedNumber(state, task) ?? Number(task.rowLog.computeValues().number);
    candidates.push({ task, number });
    const holderId = log.findTaskId(number);
    if (holderId) state.loadRow("tasks", holderId);
  }
  let nextNumber = candidates.reduce(
    (next, { number }) => Math.max(next, number + 1),
    getNextTaskNumber(tx, log.projectId),
  );
  const isPublished = ({ task }: Candidate): number => Number(log.listPublishedIds(task.rowLog).size > 0);
  const movedIds = new Set<string>();
  for (const [number, group] of [...Map.groupBy(candidates, ({ number }) => number)].sort(([a], [b]) => a - b)) {
    group.sort((a, b) => isPublished(b) - isPublished(a) || compareText(a.task.rowLog.rowId, b.task.rowLog.rowId));
    for (const [index, { task }] of group.entries()) {
      const { rowLog, previousRow } = task;
      const to = index === 0 ? number : nextNumber++;
      const { number: merged, title } = rowLog.computeValues();
      if (merged !== to) state.appendRepair(task, { number: to });
      log.assignedNumbers.set(rowLog.rowId, to);
      const from = Number(previousRow?.number ?? merged);
      if (from === to) continue;
      state.result.renumbered.push({ id: rowLog.rowId, title: String(title), from, to });
      if (previousRow) movedIds.add(rowLog.rowId);
    }
  }
  if (movedIds.size === 0) return;
  captureMentioningEvents(log, movedIds);
  // Negative numbers free the old ones, whatever the order in which the tasks are written.
  for (const id of movedIds) tx.db.run("UPDATE tasks SET number = -number WHERE id = ?", id);
  loadMentioningRows(state, movedIds);
}

function findPublishedNumber({ log }: MergeState, { rowLog }: MergedRow): number | undefined {
  if (rowLog.changes.length === 1) return undefined;
  const publishedIds = log.listPublishedIds(rowLog);
  const publishedLog = rowLog.filterChanges(({ id }) => publishedIds.has(id));
  return publishedLog.hasRoot ? Number(publishedLog.computeValues().number) : undefined;
}

function loadMentioningRows(state: MergeState, taskIds: Set<string>): void {
  const rows = state.tx.db.all<{ table_name: string; row_id: string }>(
    `SELECT table_name, row_id FROM sync_changes WHERE project_id = ? AND has_mentions = 1
       AND EXISTS (SELECT 1 FROM json_each(content, '$.mentions') WHERE value IN (SELECT value FROM json_each(?)))`,
    state.log.projectId,
    JSON.stringify([...taskIds]),
  );
  for (const { table_name, row_id } of rows) state.loadRow(table_name, row_id);
}
