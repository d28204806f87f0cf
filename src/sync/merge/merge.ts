import { recordEvent } from "../../domain/task/events.ts";
import type { Change } from "../log/change.ts";
import { listRowConflicts } from "../log/conflicts.ts";
import { eraseDerivedCopies, isNewerErasure, listErasedTexts } from "../log/erasure.ts";
import type { ProjectLog } from "../log/project_log.ts";
import { RowLog } from "../log/row_log.ts";
import { clearDirtyRows } from "../log/tracking.ts";
import { SHARED_TABLES } from "../rows/shared_tables.ts";
import { toConflict, truncateValue } from "./conflict_list.ts";
import { refreshDerivedData } from "./derived_data.ts";
import { type MergedRow, type MergeOptions, type MergeResult, MergeState } from "./merge_state.ts";
import { assignTaskNumbers } from "./numbers.ts";
import { repairCompletions, repairCycles, repairDeletions, repairRemovedChecks } from "./repairs.ts";
import { RowError, RowWriter } from "./row_writer.ts";
import { repairConcurrentRuns, repairRunsOfClosedTasks } from "./runs.ts";

/**
 * Adds `changes` to the log and updates their rows. The project's own writes must have been captured in the same
 * transaction. Where concurrent changes break an invariant together, it appends changes that restore it, so the rows
 * remain a function of the log. Throws RowError for a change that fits no row.
 */
export function mergeChanges(log: ProjectLog, changes: Iterable<Change>, options: MergeOptions): MergeResult {
  const state = new MergeState(log, options);
  for (const change of changes) receiveChange(state, change);
  state.result.receivedCount += options.unloggedEvents?.rows.length ?? 0;
  if (state.result.receivedCount === 0) return state.result;
  for (const { rowLog } of iterateRows(state)) {
    if (!rowLog.hasRoot) throw new RowError("it changes a row that was never created", rowLog.table.name, rowLog.rowId);
  }

  // These two invariants are unique indexes, so they must hold before the rows are written.
  assignTaskNumbers(state);
  repairConcurrentRuns(state);
  const writer = new RowWriter(state);
  const writeRows = (rows: MergedRow[]): void => {
    for (const row of rows.filter((row) => !isOpenRun(row))) if (!isRunContent(row)) writer.writeRow(row);
    for (const row of rows.filter(isOpenRun)) writer.writeRow(row);
    for (const row of rows.filter(isRunContent)) writer.writeRow(row);
    for (const row of rows) if (row.rowLog.table.name === "tasks") writer.writeLinks(row);
  };
  writeRows([...iterateRows(state)]);
  writer.writeUnloggedEvents();
  for (
    const repair of [repairCycles, repairDeletions, repairCompletions, repairRunsOfClosedTasks, repairRemovedChecks]
  ) {
    writeRows(repair(state));
  }
  refreshDerivedData(state);
  for (const row of iterateRows(state)) recordConflicts(state, row);
  clearDirtyRows(log.tx, log.projectId);
  log.assignedNumbers.clear();
  recordRenumbering(state);
  if (state.erasedSecrets.size > 0) eraseDerivedCopies(log, state.erasedSecrets);
  return state.result;
}

function receiveChange(state: MergeState, change: Change): void {
  const { log, options, result } = state;
  const isFromRemote = options.source === "remote";
  const stored = state.findChange(change);
  if (stored && !isNewerErasure(change, stored)) {
    if (!isFromRemote) return;
    if (isNewerErasure(stored, change)) log.requestRewrite();
    else log.saveChange(stored, true);
    return;
  }
  for (const secret of stored ? listErasedTexts(stored, change) : []) state.erasedSecrets.add(secret);
  state.loadRow(change.table, change.row).rowLog.setChange(change);
  log.saveChange(change, isFromRemote);
  if (stored && !isFromRemote) log.requestRewrite();
  result.receivedCount++;
}

function* iterateRows(state: MergeState): Generator<MergedRow> {
  for (const name of SHARED_TABLES.keys()) yield* state.getRows(name).values();
}

/** A task's previous run must end before its next one is stored as open. */
function isOpenRun({ rowLog }: MergedRow): boolean {
  return rowLog.table.name === "runs" && rowLog.computeValues().status === "running";
}

function isRunContent({ rowLog }: MergedRow): boolean {
  const parentTable = rowLog.table.declaration.parent?.table;
  return !!parentTable && !!SHARED_TABLES.get(parentTable)!.declaration.parent;
}

function recordConflicts({ log, tx, result }: MergeState, { rowLog, previousChanges }: MergedRow): void {
  if (rowLog.changes.length === 1) return;
  const { table, rowId } = rowLog;
  const conflicts = listRowConflicts(rowLog);
  const sql = conflicts.length > 0
    ? "INSERT OR IGNORE INTO sync_conflicts VALUES (?, ?, ?)"
    : "DELETE FROM sync_conflicts WHERE project_id = ? AND table_name = ? AND row_id = ?";
  tx.db.run(sql, log.projectId, table.name, rowId);
  if (conflicts.length === 0) return;
  const previousIds = new Set(listRowConflicts(new RowLog(table, rowId, previousChanges, log)).map(({ id }) => id));
  for (const conflict of conflicts.filter(({ id }) => !previousIds.has(id))) {
    const { id, subject, field, value, other_value } = toConflict(log, { rowLog, conflict });
    result.conflicts.push({ id, subject, field, local: truncateValue(value), incoming: truncateValue(other_value) });
  }
}

/** Notes the new number of each task that was known here under another, in its history and on its open run. */
function recordRenumbering(state: MergeState): void {
  const { tx, log, result } = state;
  for (const { id, from, to } of result.renumbered) {
    if (!state.getRows("tasks").get(id)!.previousRow) continue;
    const body = `Task ${from} on ${log.machine} became task ${to}, since another machine had used its number.`;
    recordEvent(tx, id, { kind: "imported", body });
    tx.db.run("UPDATE runs SET previous_task_number = ? WHERE task_id = ? AND lease_id NOTNULL", from, id);
  }
}
