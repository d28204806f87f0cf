import type { Tx } from "../../store/store.ts";
import type { Change } from "../log/change.ts";
import type { TaskNumbering } from "../log/mentions.ts";
import { createRootChange } from "../log/new_change.ts";
import { pickSharedValues } from "../log/shared_values.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable, PROJECT_KEY } from "../rows/shared_tables.ts";
import { listNestedRows } from "./format.ts";

/** Returns the value of `table.key` for `row`. */
export function getRowKey(table: SharedTable, row: Values): string {
  if (table.name === "projects") return PROJECT_KEY;
  // SQLite's lower() converts only ASCII letters.
  return table.name === "checks" ? String(row.name).replace(/[A-Z]+/g, (text) => text.toLowerCase()) : String(row.id);
}

/** Returns the change that a bundle's row stands for if the bundle lists none. `row` is masked and has its history. */
export function createImpliedRoot(tx: Tx, table: SharedTable, row: Values, numbering: TaskNumbering): Change {
  const { history } = table.declaration;
  const historyRows = history ? listNestedRows(row, getSharedTable(history.table).listName) : [];
  return createRootChange(table, getRowKey(table, row), pickSharedValues(tx, table, row), historyRows, numbering);
}
