import type { Tx } from "../../store/store.ts";
import type { SharedTable } from "../rows/shared_table.ts";
import { buildProjectIdSql, getSharedTable, SHARED_TABLES } from "../rows/shared_tables.ts";

// Triggers note which rows of a synced project are written, so that a sync compares only those with the log.
// They exist only while some project is synced, so that other stores do not pay for them.

const TRIGGER_PREFIX = "sync_track";

/** Whether `sync_dirty_rows` lists every row of the project that may differ from the log. */
export function isTracked(tx: Tx, projectId: string): boolean {
  return !!tx.db.get("SELECT 1 FROM sync_remotes WHERE project_id = ?", projectId) &&
    listTriggerNames(tx).length === buildTriggers().size;
}

/** Creates the triggers if any project is synced, and drops them otherwise. */
export function updateTracking(tx: Tx): void {
  for (const name of listTriggerNames(tx)) tx.db.exec(`DROP TRIGGER ${name}`);
  if (!tx.db.get("SELECT 1 FROM sync_remotes")) return;
  for (const [name, definition] of buildTriggers()) tx.db.exec(`CREATE TRIGGER ${name} ${definition}`);
}

export function listDirtyRowIds(tx: Tx, projectId: string): Map<string, Set<string>> {
  const sql = "SELECT table_name, row_id FROM sync_dirty_rows WHERE project_id = ? ORDER BY seq";
  const rowIdsByTable = new Map<string, Set<string>>();
  for (const row of tx.db.all<{ table_name: string; row_id: string }>(sql, projectId)) {
    rowIdsByTable.getOrInsert(row.table_name, new Set()).add(row.row_id);
  }
  return rowIdsByTable;
}

export function clearDirtyRows(tx: Tx, projectId: string): void {
  tx.db.run("DELETE FROM sync_dirty_rows WHERE project_id = ?", projectId);
}

function listTriggerNames(tx: Tx): string[] {
  return tx.db.values(`SELECT name FROM sqlite_schema WHERE type = 'trigger' AND name GLOB '${TRIGGER_PREFIX}_*'`);
}

function buildTriggers(): Map<string, string> {
  const triggers = new Map<string, string>();
  const addTrigger = (source: string, event: string, table: SharedTable, keyColumn: string): void => {
    const alias = event === "DELETE" ? "old" : "new";
    const projectIdSql = source === table.name
      ? buildProjectIdSql(table, alias)
      : `(SELECT ${buildProjectIdSql(table, "owner")} FROM ${table.name} owner WHERE id = ${alias}.${keyColumn})`;
    const keySql = source === table.name
      ? table.key.replace(/\b(?:id|name)\b/g, `${alias}.$&`)
      : `${alias}.${keyColumn}`;
    triggers.set(
      `${TRIGGER_PREFIX}_${source}_${event.toLowerCase()}`,
      `AFTER ${event} ON ${source} BEGIN
        INSERT INTO sync_dirty_rows (project_id, table_name, row_id)
        SELECT project_id, '${table.name}', ${keySql} FROM sync_remotes WHERE project_id = ${projectIdSql};
      END`,
    );
  };
  for (const table of SHARED_TABLES.values()) {
    const { appendOnly, deletable } = table.declaration;
    for (const event of ["INSERT", ...appendOnly ? [] : ["UPDATE"], ...deletable ? ["DELETE"] : []]) {
      addTrigger(table.name, event, table, "id");
    }
  }
  for (const event of ["INSERT", "DELETE"]) addTrigger("dependencies", event, getSharedTable("tasks"), "task_id");
  return triggers;
}
