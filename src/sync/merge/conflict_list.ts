import { getShortId } from "../../base/ids.ts";
import { formatEntryName } from "../../domain/entries/entry_table.ts";
import { getProjectById } from "../../domain/project/projects.ts";
import { truncateToLine } from "../../text/format.ts";
import { computePendingChange } from "../log/capture.ts";
import { listRowConflicts, type RowConflict } from "../log/conflicts.ts";
import type { ProjectLog } from "../log/project_log.ts";
import type { Register, RowLog } from "../log/row_log.ts";
import { ENTRY_TABLES } from "../rows/entries.ts";
import type { CheckSpec } from "../rows/projects.ts";
import type { Values } from "../rows/shared_table.ts";
import { getSharedTable } from "../rows/shared_tables.ts";
import { formatCheckCommand } from "./table_writers.ts";

/** Two values of one field that machines wrote concurrently. */
export interface Conflict {
  id: string;
  /** The item that has the field, such as `Task 12`. */
  subject: string;
  /** The number of the task that it concerns, if any. */
  task: number | null;
  field: string;
  /** The value in effect, as text. */
  value: string;
  other_value: string;
  /** The machine that wrote the other value, if that is known. */
  other_machine: string | null;
  /** Why the other value is not in effect, if it did not simply lose to a later one. */
  reason: string | null;
}

export interface StoredConflict {
  rowLog: RowLog;
  conflict: RowConflict;
}

/** Returns the project's conflicts, as they are once its writes have been captured. */
export function listStoredConflicts(log: ProjectLog): StoredConflict[] {
  const sql = "SELECT table_name, row_id FROM sync_conflicts WHERE project_id = ?";
  return log.tx.db.all<{ table_name: string; row_id: string }>(sql, log.projectId).flatMap(({ table_name, row_id }) => {
    const rowLog = log.loadRowLog(getSharedTable(table_name), row_id);
    const row = log.findRow(rowLog.table, row_id);
    const pendingChange = computePendingChange(log, rowLog, row);
    if (pendingChange) rowLog.setChange(pendingChange);
    const isHidden = !rowLog.table.declaration.deletable && !row;
    return isHidden ? [] : listRowConflicts(rowLog).map((conflict) => ({ rowLog, conflict }));
  });
}

export function toConflict(log: ProjectLog, { rowLog, conflict }: StoredConflict): Conflict {
  const { id, register, values, otherValues, change } = conflict;
  return {
    id,
    ...describeConflict(log, rowLog, register, values, otherValues),
    other_machine: change.machine ?? null,
    reason: change.displaced?.reason ?? null,
  };
}

export function describeConflict(
  log: ProjectLog,
  rowLog: RowLog,
  { field, key, rule }: Register,
  values: Values,
  otherValues: Values,
): Pick<Conflict, "subject" | "task" | "field" | "value" | "other_value"> {
  const row = rowLog.computeValues();
  const taskId = rowLog.table.name === "tasks" ? rowLog.rowId : row.task_id;
  const task = taskId ? log.findTaskNumber(String(taskId)) ?? null : null;
  const formatValue = (side: Values): string => {
    const value = key === undefined ? side[field] : (side[field] as Values)[key];
    if (rowLog.table.name === "checks") return value ? formatCheckCommand(side.spec as CheckSpec) : "removed";
    if (field === "outcome") return value ? `${value} at ${side.closed_at}` : "open";
    if (field === "deleted_at") return value ? "deleted" : "not deleted";
    const isTaskLink = field === "parent_id" || field === "blockers";
    return [value ?? []].flat().map((item) =>
      isTaskLink ? `#${log.findTaskNumber(String(item))}` : typeof item === "object" ? JSON.stringify(item) : item
    ).join(", ") || "none";
  };
  return {
    subject: formatSubject(log, rowLog, row, task),
    task,
    field: key ?? rule.label ?? field,
    value: formatValue(values),
    other_value: formatValue(otherValues),
  };
}

/** Shortens a conflict's value for a line of a report. */
export function truncateValue(value: string): string {
  return truncateToLine(value.slice(0, 1000), 200);
}

function formatSubject(log: ProjectLog, { table, rowId }: RowLog, row: Values, task: number | null): string {
  if (table.name === "projects") return `Project ${getProjectById(log.tx, log.projectId).name}`;
  if (table.name === "checks") return `Check ${row.name ?? rowId}`;
  if (table.name === "tasks") return `Task ${task}`;
  if (table.name === "runs") return `Run ${getShortId(rowId)} of task ${task} (${row.actor_name} on ${row.machine})`;
  const codec = Object.values(ENTRY_TABLES).find(({ entries }) => entries.name === table.name);
  return codec ? formatEntryName(codec.entryTable, { id: rowId }) : `${table.name} ${getShortId(rowId)}`;
}
