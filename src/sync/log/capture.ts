import { isSynced } from "../../domain/project/synced_projects.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable, SHARED_TABLES } from "../rows/shared_tables.ts";
import { isJsonEqual } from "../rows/table.ts";
import { type Change, isEmptyChange } from "./change.ts";
import { findMentions } from "./mentions.ts";
import { buildDeletion, countWork, createChange, createRootChange, diffValues, hasEqualFields } from "./new_change.ts";
import type { ProjectLog } from "./project_log.ts";
import type { RowLog } from "./row_log.ts";
import { toPortableValues } from "./shared_values.ts";
import { clearDirtyRows, isTracked, listDirtyRowIds } from "./tracking.ts";

// Write paths know nothing of the log. Whatever distinguishes a row from its log becomes the row's next change.
// A row that never changes stands for its own root, so a project that is not synced captures it only when needed.

type Candidate = [table: SharedTable, rowId: string, row: Values | undefined];

export interface CaptureOptions {
  /** Compares every row, even if the project's writes are tracked. */
  isFull?: boolean;
}

/** Appends the project's uncaptured writes to its log. */
export function captureChanges(log: ProjectLog, options: CaptureOptions = {}): void {
  for (const change of iteratePendingChanges(log, options)) log.saveChange(change);
  clearDirtyRows(log.tx, log.projectId);
}

/** Yields the changes that `captureChanges` would append, without writing. */
export function* iteratePendingChanges(log: ProjectLog, { isFull }: CaptureOptions = {}): Generator<Change> {
  const isIncremental = !isFull && isTracked(log.tx, log.projectId);
  for (const [table, rowId, row] of isIncremental ? iterateDirtyRows(log) : iterateAllRows(log)) {
    const change = computePendingChange(log, log.loadRowLog(table, rowId), row);
    if (change) yield change;
  }
}

/** Appends the uncaptured writes of one row, which is undefined if it is not stored or not shared. */
export function captureRow(log: ProjectLog, table: SharedTable, rowId: string, row: Values | undefined): void {
  const change = row && computePendingChange(log, log.loadRowLog(table, rowId), row);
  if (change) log.saveChange(change);
}

/** Captures the events that mention one of `taskIds`, while those tasks still have the numbers that the events use. */
export function captureMentioningEvents(log: ProjectLog, taskIds: Set<string>): void {
  if (isSynced(log.tx, log.projectId)) return;
  const table = getSharedTable("events");
  for (const [rowId, row] of log.listRows(table)) {
    const mentionedIds = Object.values(findMentions(table, row, log) ?? {});
    if (mentionedIds.some((id) => taskIds.has(id))) captureRow(log, table, rowId, row);
  }
}

export function listHistory(log: ProjectLog, { declaration: { history } }: SharedTable, rowId: string): Values[] {
  return history ? log.listBundleRows(getSharedTable(history.table), [rowId]) : [];
}

/** Returns the change that makes `rowLog` add up to `row`, or undefined if it does. */
export function computePendingChange(log: ProjectLog, rowLog: RowLog, row: Values | undefined): Change | undefined {
  const { table, rowId } = rowLog;
  const { appendOnly, deletable } = table.declaration;
  if (row ? appendOnly && rowLog.hasRoot : !deletable) return undefined;
  const base = rowLog.hasRoot && rowLog.computeValues();
  if (row && base && hasEqualFields(table, row, base)) return undefined;
  const values = row ? toPortableValues(log.tx, table, row) : buildDeletion(table);
  if (!base) {
    const root = row && createRootChange(table, rowId, values, listHistory(log, table, rowId), log);
    return root && !isEmptyChange(root) ? root : undefined;
  }
  // What masking finds depends on this machine's secrets, so it must not count as an edit of a value from elsewhere.
  for (const field in values) if (row && isJsonEqual(row[field], base[field])) values[field] = base[field];
  const edit = diffValues(table, base, values);
  if (Object.keys(edit).length === 0) return undefined;
  return createChange(rowLog, edit, {
    at: String(edit.updated_at ?? log.tx.now),
    machine: log.machine,
    // A row that was restored and deleted again has a new `deleted_at`.
    work_count: edit.deleted_at ? countWork(listHistory(log, table, rowId)) : undefined,
  });
}

function* iterateAllRows(log: ProjectLog): Generator<Candidate> {
  const includesAppendOnly = isSynced(log.tx, log.projectId);
  for (const table of SHARED_TABLES.values()) {
    if (table.declaration.appendOnly && !includesAppendOnly) continue;
    const rows = new Map<string, Values | undefined>(log.listRows(table));
    if (table.declaration.deletable) {
      for (const rowId of log.listLoggedRowIds(table)) rows.getOrInsert(rowId, undefined);
    }
    for (const [rowId, row] of rows) yield [table, rowId, row];
  }
}

function* iterateDirtyRows(log: ProjectLog): Generator<Candidate> {
  const rowIdsByTable = listDirtyRowIds(log.tx, log.projectId);
  for (const table of SHARED_TABLES.values()) {
    const { condition, history } = table.declaration;
    for (const rowId of rowIdsByTable.get(table.name) ?? []) {
      yield [table, rowId, log.findRow(table, rowId)];
      // The history of an entry that is no longer private becomes shared without being written.
      if (!condition || !history) continue;
      const historyIds = rowIdsByTable.getOrInsert(history.table, new Set());
      for (const { id } of listHistory(log, table, rowId)) historyIds.add(String(id));
    }
  }
}
