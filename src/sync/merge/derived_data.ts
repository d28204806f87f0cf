import { reindexEntry } from "../../domain/entries/search.ts";
import { indexEvent, indexTask } from "../../domain/task/search.ts";
import { refreshDependents, refreshProjectStates, refreshState } from "../../domain/task/state.ts";
import { ENTRY_TABLES } from "../rows/entries.ts";
import type { TaskRow } from "../rows/tasks.ts";
import type { MergeState } from "./merge_state.ts";

/** Above this many tasks, one statement for the project is faster than two for each task. */
const MAX_INDIVIDUAL_REFRESHES = 2000;
const ID_IN_LIST = "id IN (SELECT value FROM json_each(?))";

/** Brings the search indexes, the tasks' states and `has_external_text` up to date with the written rows. */
export function refreshDerivedData(state: MergeState): void {
  const { tx, log } = state;
  const listWrittenIds = (table: string): string[] =>
    [...state.getRows(table)].filter(([, { isWritten }]) => isWritten).map(([id]) => id);
  const [taskIds, runIds] = ["tasks", "runs"].map(listWrittenIds);
  refreshEventSearch(state);
  tx.db.run(
    `UPDATE tasks SET has_external_text = 1
     WHERE id IN (SELECT task_id FROM events WHERE seq > ? AND body != '') AND NOT has_external_text`,
    state.lastEventSeq,
  );
  const tasks = tx.db.objects<TaskRow & { seq: number }>(
    `SELECT json_object('seq', seq, 'title', title, 'labels', json(labels), 'description', description,
       'acceptance_criteria', acceptance_criteria, 'notes', notes) FROM tasks WHERE ${ID_IN_LIST} ORDER BY seq`,
    JSON.stringify(taskIds),
  );
  for (const task of tasks) indexTask(tx, task.seq, task);
  for (const [name, { entryTable }] of Object.entries(ENTRY_TABLES)) {
    for (const id of listWrittenIds(name)) reindexEntry(tx, entryTable, id);
  }

  if (taskIds.length + runIds.length > MAX_INDIVIDUAL_REFRESHES) return refreshProjectStates(tx, log.projectId);
  const runTaskIds = tx.db.values<string>(`SELECT task_id FROM runs WHERE ${ID_IN_LIST}`, JSON.stringify(runIds));
  for (const id of [...taskIds, ...runTaskIds]) refreshState(tx, id);
  for (const id of taskIds) refreshDependents(tx, id);
}

function refreshEventSearch(state: MergeState): void {
  const { tx } = state;
  const updatedIds = state.getRows("events").values().filter(({ isWritten, previousRow }) => isWritten && previousRow)
    .map(({ rowLog }) => rowLog.rowId);
  // FTS5 flushes its buffer whenever a rowid is lower than the previous one, and events have negative rowids.
  const events = tx.db.all<{ seq: number; body: string }>(
    `SELECT seq, body FROM events WHERE seq > ? AND body != ''
     UNION ALL SELECT seq, body FROM events WHERE ${ID_IN_LIST} ORDER BY seq DESC`,
    state.lastEventSeq,
    JSON.stringify([...updatedIds]),
  );
  for (const { seq, body } of events) {
    if (seq <= state.lastEventSeq) tx.db.run("DELETE FROM task_search WHERE rowid = ?", BigInt(-seq));
    indexEvent(tx, seq, body);
  }
}
