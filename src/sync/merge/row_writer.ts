import { getErrorMessage } from "../../base/errors.ts";
import type { SqlValue } from "../../store/database.ts";
import { withMutableTable } from "../../store/mutable_table.ts";
import { incrementCount } from "../input/report.ts";
import { ImportValidationError } from "../input/source.ts";
import { findMentions, renderMentions } from "../log/mentions.ts";
import { isFieldEqual } from "../log/new_change.ts";
import { RowLog } from "../log/row_log.ts";
import { pickSharedValues, toPortableValues } from "../log/shared_values.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable } from "../rows/shared_tables.ts";
import { isJsonEqual, toSqlValue } from "../rows/table.ts";
import { type EventRow, EVENTS } from "../rows/tasks.ts";
import { describeConflict } from "./conflict_list.ts";
import type { MergedRow, MergeState } from "./merge_state.ts";
import { TABLE_WRITERS } from "./table_writers.ts";

/** A change that cannot be applied to its row. */
export class RowError extends ImportValidationError {
  constructor(message: string, readonly table: string, readonly rowId: string) {
    super(message);
  }
}

/** Stores the values that rows' logs add up to. */
export class RowWriter {
  readonly #columnNames = new Map<string, Set<string>>();
  /** The IDs that are known to be in the project. */
  readonly #verifiedIds = new Set<string>();

  constructor(private readonly state: MergeState) {}

  writeRow(row: MergedRow): void {
    const { table, rowId } = row.rowLog;
    try {
      this.#writeRow(row);
    } catch (error) {
      throw toRowError(error, table.name, rowId);
    }
  }

  /** The events' tasks must have been written. */
  writeUnloggedEvents(): void {
    const { log, tx, options: { unloggedEvents }, result } = this.state;
    if (!unloggedEvents) return;
    const table = getSharedTable("events");
    for (const values of unloggedEvents.rows) {
      const event = renderMentions(
        table,
        { values, mentions: findMentions(table, values, unloggedEvents.numbering) },
        log,
      );
      try {
        EVENTS.insert(tx, event as EventRow, { project_id: log.projectId, task_id: String(event.task_id) });
      } catch (error) {
        throw toRowError(error, table.name, String(event.id));
      }
    }
    incrementCount(result.added, table.listName, unloggedEvents.rows.length);
  }

  /** Stores the blockers of `task`. The tasks that it links to must have been written. */
  writeLinks(task: MergedRow): void {
    const { tx: { db }, result } = this.state;
    const { rowId } = task.rowLog;
    const values = task.rowLog.computeValues();
    const blockerIds = new Set(values.blockers as string[]);
    if (values.parent_id) this.#requireInProject("tasks", String(values.parent_id), task);
    const isNewWithoutBlockers = !task.previousRow && task.rowLog.changes.length === 1 && blockerIds.size === 0;
    if (isNewWithoutBlockers) return;
    const storedIds = new Set(db.values<string>("SELECT blocker_id FROM dependencies WHERE task_id = ?", rowId));
    for (const id of storedIds.difference(blockerIds)) {
      db.run("DELETE FROM dependencies WHERE task_id = ? AND blocker_id = ?", rowId, id);
    }
    for (const id of blockerIds.difference(storedIds)) {
      this.#requireInProject("tasks", id, task);
      db.insert("dependencies", { task_id: rowId, blocker_id: id });
      incrementCount(result.added, "dependencies");
    }
  }

  #writeRow(row: MergedRow): void {
    const { state } = this;
    const { table, rowId } = row.rowLog;
    const values = row.rowLog.computeValues();
    const stored = row.isWritten ? state.log.findAnyRow(table, rowId) : row.previousRow;
    if (!stored && values.id === null) return;
    const columns = stored ? this.#listChangedFields(row, stored, values) : { ...values };
    if (Object.keys(columns).length === 0) return;
    this.#addBundleValues(table, rowId, stored, columns);
    const isExternal = state.options.source !== "choice" &&
      table.declaration.textFields?.some((field) => field in columns);
    if (isExternal && this.#hasColumn(table, "has_external_text")) columns.has_external_text = true;
    const isFirstWrite = !row.isWritten;
    row.isWritten = true;
    if (TABLE_WRITERS[table.name]?.(state, { rowId, stored, values, columns }) === false) return;
    if (stored) this.#updateRow(table, String(stored.id), columns);
    else this.#insertRow(row, columns);
    if (isFirstWrite && table.name !== "projects") {
      incrementCount(stored ? state.result.updated : state.result.added, table.listName);
    }
  }

  #listChangedFields(row: MergedRow, stored: Values, values: Values): Values {
    const { log, tx, result } = this.state;
    const { table, rowId } = row.rowLog;
    const current = toPortableValues(tx, table, stored);
    const changedFields = Object.keys(table.fields)
      .filter((field) => !isFieldEqual(table, field, current[field], values[field]));
    const pickFields = (fields: string[]): Values => Object.fromEntries(fields.map((field) => [field, values[field]]));
    if (!this.#hasColumn(table, "private") || log.findRow(table, rowId)) return pickFields(changedFields);

    // The edits of a private entry are not in the log, so the fields that they changed keep their values.
    const baseChanges = row.previousChanges.length > 0 ? row.previousChanges : row.rowLog.changes.slice(0, 1);
    const base = new RowLog(table, rowId, [...baseChanges], log).computeValues();
    const incomingFields = changedFields.filter((field) => !isJsonEqual(base[field], values[field]));
    const uneditedFields = incomingFields.filter((field) => isJsonEqual(base[field], current[field]));
    for (const field of incomingFields) {
      const rule = table.rules.get(field);
      if (uneditedFields.includes(field) || !rule || rule.type === "counter") continue;
      if (rule.isConflict?.(current, values) === false) continue;
      const { subject, value, other_value } = describeConflict(log, row.rowLog, { field, rule }, current, values);
      result.conflicts.push({ subject, field, local: value, incoming: other_value });
    }
    return uneditedFields.length > 0 ? { ...pickFields(uneditedFields), revision: Number(stored.revision) + 1 } : {};
  }

  /** Adds the fields that only bundles have, and restores the parts of other fields that the log omits. */
  #addBundleValues(table: SharedTable, rowId: string, stored: Values | undefined, columns: Values): void {
    const { bundleOnly = {}, toShared } = table.declaration;
    if (table.name === "projects") return;
    const bundleRow = this.state.options.getBundleRow?.(table, rowId);
    for (const [field, placeholder] of Object.entries(bundleOnly)) {
      if (!stored || stored[field] === placeholder) columns[field] = bundleRow?.[field] ?? placeholder;
    }
    if (!bundleRow || !toShared) return;
    const sharedValues = pickSharedValues(this.state.tx, table, bundleRow);
    for (const field in table.fields) {
      const isObject = typeof columns[field] === "object";
      if (isObject && isJsonEqual(sharedValues[field], columns[field])) columns[field] = bundleRow[field];
    }
  }

  #insertRow(row: MergedRow, columns: Values): void {
    const { table, rowId } = row.rowLog;
    const { parent } = table.declaration;
    if (parent) this.#requireInProject(parent.table, String(columns[parent.column]), row);
    if (this.#hasColumn(table, "project_id")) columns.project_id = this.state.log.projectId;
    this.state.tx.db.insert(table.name, toSqlValues(columns, { id: rowId }));
    this.#verifiedIds.add(table.name + rowId);
  }

  #updateRow(table: SharedTable, id: string, columns: Values): void {
    const { db } = this.state.tx;
    if (Object.keys(columns).length === 0) return;
    const update = (): void => db.update(table.name, id, toSqlValues(columns));
    // History changes when a task that it mentions is renumbered, or a secret is erased.
    if (table.declaration.appendOnly) withMutableTable(db, table.name, update);
    else update();
  }

  #requireInProject(tableName: string, id: string, { rowLog }: MergedRow): void {
    if (this.#verifiedIds.has(tableName + id)) return;
    if (!this.state.log.findAnyRow(getSharedTable(tableName), id)) {
      throw new RowError(`${id} is not in the project's ${tableName}`, rowLog.table.name, rowLog.rowId);
    }
    this.#verifiedIds.add(tableName + id);
  }

  #hasColumn({ name }: SharedTable, column: string): boolean {
    const listColumns = (): Set<string> =>
      new Set(this.state.tx.db.values("SELECT name FROM pragma_table_info(?)", name));
    return this.#columnNames.getOrInsertComputed(name, listColumns).has(column);
  }
}

function toSqlValues(columns: Values, sqlValues: Record<string, SqlValue> = {}): Record<string, SqlValue> {
  for (const column in columns) sqlValues[column] = toSqlValue(columns[column]);
  return sqlValues;
}

/** Converts the violation of a constraint, and returns any other error as it is. */
function toRowError(error: unknown, table: string, rowId: string): unknown {
  const message = getErrorMessage(error);
  if (!message.includes("constraint failed")) return error;
  return new RowError(`it has a duplicate ID or references an unknown ID (${message})`, table, rowId);
}
