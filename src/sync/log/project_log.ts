import type { Tx } from "../../store/store.ts";
import { getMachineName } from "../../system/machine.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { buildProjectIdSql } from "../rows/shared_tables.ts";
import type { Change } from "./change.ts";
import type { TaskNumbering } from "./mentions.ts";
import { RowLog } from "./row_log.ts";

/** A row's key, and its fields as a bundle has them. */
export type KeyedRow = [rowId: string, row: Values];

/** A change as the log stores it. */
export type LogEntry = [table: string, rowId: string, id: string, hasMentions: number, content: string];

export function toLogEntry(change: Change): LogEntry {
  return [change.table, change.row, change.id, Number(!!change.mentions), JSON.stringify(change)];
}

interface RowQueries {
  all: string;
  byKey: string;
  byKeyUnconditional: string;
  byOwners: string;
}

/** How many owners to pass to `listBundleRows` at once. */
export const PAGE_ROWS = 100;

const queriesByTable = new Map<SharedTable, RowQueries>();

/** Reads and writes one project's change log, and reads its shared rows, within a transaction. */
export class ProjectLog implements TaskNumbering {
  /** Task numbers that a merge has assigned but may not have stored yet, by task ID. */
  readonly assignedNumbers = new Map<string, number>();

  constructor(readonly tx: Tx, readonly projectId: string, readonly machine: string = getMachineName()) {}

  findTaskId(number: number): string | undefined {
    return this.tx.db.value("SELECT id FROM tasks WHERE project_id = ? AND number = ?", this.projectId, number);
  }

  findTaskNumber(id: string): number | undefined {
    return this.assignedNumbers.get(id) ??
      this.tx.db.value("SELECT number FROM tasks WHERE id = ? AND project_id = ?", id, this.projectId);
  }

  loadRowLog(table: SharedTable, rowId: string): RowLog {
    const sql = "SELECT content FROM sync_changes WHERE row_id = ? AND table_name = ? AND +project_id = ?";
    return new RowLog(table, rowId, this.tx.db.objects<Change>(sql, rowId, table.name, this.projectId), this);
  }

  listChangeIds(table: SharedTable, rowId: string): string[] {
    const sql = "SELECT id FROM sync_changes WHERE row_id = ? AND table_name = ? AND +project_id = ?";
    return this.tx.db.values(sql, rowId, table.name, this.projectId);
  }

  /** Returns the position of the store's last change, or 0 if no project has a log. */
  findLastSeq(): number {
    return this.tx.db.value<number>("SELECT max(seq) FROM sync_changes") ?? 0;
  }

  /** Returns the stored version of a change. */
  findChange({ table, row, id }: Change): Change | undefined {
    const sql = "SELECT content FROM sync_changes WHERE row_id = ? AND table_name = ? AND id = ? AND project_id = ?";
    return this.tx.db.objects<Change>(sql, row, table, id, this.projectId)[0];
  }

  /** Notes that the remote's history holds a secret that has been erased from the log. */
  requestRewrite(): void {
    this.tx.db.run("UPDATE sync_remotes SET needs_rewrite = needs_rewrite + 1 WHERE project_id = ?", this.projectId);
  }

  listPublishedIds({ table, rowId }: RowLog): Set<string> {
    const sql = "SELECT id FROM sync_changes WHERE row_id = ? AND table_name = ? AND +project_id = ? AND published";
    return new Set(this.tx.db.values(sql, rowId, table.name, this.projectId));
  }

  /** Inserts `change`, or replaces the stored version of it. */
  saveChange(change: Change, isPublished: boolean = false): void {
    this.tx.db.run(
      `INSERT INTO sync_changes (table_name, row_id, id, has_mentions, content, project_id, published)
       VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET published = excluded.published, content = excluded.content`,
      ...toLogEntry(change),
      this.projectId,
      Number(isPublished),
    );
  }

  /**
   * Inserts `entries`, which were computed when the log ended at `lastSeq`. Stops and returns false at one whose row has
   * gained a change since.
   */
  appendUnlessSuperseded(entries: LogEntry[], lastSeq: number): boolean {
    const sql = `INSERT INTO sync_changes (table_name, row_id, id, has_mentions, content, project_id, published)
      SELECT ?1, ?2, ?3, ?4, ?5, ?6, 0 WHERE NOT EXISTS
        (SELECT 1 FROM sync_changes WHERE row_id = ?2 AND table_name = ?1 AND +project_id = ?6 AND (+seq > ?7 OR id = ?3))`;
    return entries.every((entry) => this.tx.db.run(sql, ...entry, this.projectId, lastSeq).changes > 0);
  }

  /** Returns the table's shared rows, oldest first. */
  listRows(table: SharedTable): KeyedRow[] {
    return this.#selectRows(getRowQueries(table).all, "");
  }

  /** Returns the rows that a bundle nests in the rows `ownerIds`. Those of one owner are in the bundle's order. */
  listBundleRows(table: SharedTable, ownerIds: string[]): Values[] {
    const parameters = { machine: this.machine, owners: JSON.stringify(ownerIds) };
    return JSON.parse(`[${this.tx.db.value(getRowQueries(table).byOwners, parameters) ?? ""}]`);
  }

  listLoggedRowIds({ name }: SharedTable): string[] {
    const sql = "SELECT DISTINCT row_id FROM sync_changes WHERE table_name = ? AND project_id = ? ORDER BY 1";
    return this.tx.db.values(sql, name, this.projectId);
  }

  /** Returns the row if it exists and is shared. */
  findRow(table: SharedTable, rowId: string): Values | undefined {
    return this.#selectRows(getRowQueries(table).byKey, rowId)[0]?.[1];
  }

  /** Like `findRow`, but also returns a row that is not shared, such as a private record. */
  findAnyRow(table: SharedTable, rowId: string): Values | undefined {
    return this.#selectRows(getRowQueries(table).byKeyUnconditional, rowId)[0]?.[1];
  }

  #selectRows(sql: string, key: string): KeyedRow[] {
    return this.tx.db.objects(sql, { project: this.projectId, machine: this.machine, key });
  }
}

function getRowQueries(table: SharedTable): RowQueries {
  return queriesByTable.getOrInsertComputed(table, ({ name, key, selection, declaration }) => {
    const { condition = "true", parent } = declaration;
    const select = `SELECT json_array(${key}, json_object(${selection})) FROM ${name}`;
    const ownerColumn = parent?.column ?? "project_id";
    const inProject = `${buildProjectIdSql(table, name)} = :project`;
    return {
      all: `${select} WHERE ${inProject} AND ${condition} ORDER BY rowid`,
      byKey: `${select} WHERE ${key} = :key AND ${inProject} AND ${condition}`,
      byKeyUnconditional: `${select} WHERE ${key} = :key AND ${inProject}`,
      // A bundle has all the rows of an owner that it has. One string is read twice as fast as its rows.
      byOwners: `SELECT group_concat(content) FROM (SELECT json_object(${selection}) AS content FROM ${name}
        WHERE ${ownerColumn} IN (SELECT value FROM json_each(:owners)) AND ${parent ? "true" : condition}
        ORDER BY ${ownerColumn}, ${declaration.rows.order})`,
    };
  });
}
