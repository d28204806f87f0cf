import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { ensurePrivateFile } from "../system/fs/files.ts";

export type SqlValue = SQLInputValue;
export type SqlParameters = SqlValue[] | [Record<string, SqlValue>];

const BUSY_TIMEOUT_MS = 60_000;

export interface DatabaseOptions {
  busyTimeoutMs?: number;
  /** Opens without writing any file. `immutable` reads only the main file; `readonly_shm` also reads the WAL. */
  readOnly?: "immutable" | "readonly_shm";
}

/** One SQLite connection, with cached statements and transactions that cannot span an `await`. */
export class Database {
  readonly connection: DatabaseSync;
  /** Set by a transaction that has erased a secret, which stays in free pages until `vacuum`. */
  needsVacuum = false;
  readonly #statements = new Map<string, StatementSync>();
  readonly #lastInserts = new Map<string, { columns: string[]; sql: string }>();

  constructor(readonly path: string, readonly options: DatabaseOptions = {}) {
    const { busyTimeoutMs = BUSY_TIMEOUT_MS, readOnly } = options;
    // SQLite gives its -wal and -shm files the mode of the main file.
    if (path !== ":memory:") ensurePrivateFile(path);
    const location = readOnly ? `file:${encodeURIComponent(path)}?${readOnly}=1` : path;
    this.connection = new DatabaseSync(location, { readOnly: !!readOnly });
    this.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }

  prepareStatement(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.connection.prepare(sql);
      statement.setAllowUnknownNamedParameters(true);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  get<Row>(sql: string, ...parameters: SqlParameters): Row | undefined {
    return this.prepareStatement(sql).get(...parameters as SqlValue[]) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: SqlParameters): Row[] {
    return this.prepareStatement(sql).all(...parameters as SqlValue[]) as Row[];
  }

  /** Returns the first column of the first row, or undefined if there is no row. */
  value<Value>(sql: string, ...parameters: SqlParameters): Value | undefined {
    const row = this.get<Record<string, Value>>(sql, ...parameters);
    return row && Object.values(row)[0];
  }

  /** Returns the first column of every row. */
  values<Value>(sql: string, ...parameters: SqlParameters): Value[] {
    return this.all<Record<string, Value>>(sql, ...parameters).map((row) => Object.values(row)[0]);
  }

  /** Returns the first column of every row, parsed as JSON. */
  objects<Value>(sql: string, ...parameters: SqlParameters): Value[] {
    return this.values<string>(sql, ...parameters).map((json) => JSON.parse(json));
  }

  run(sql: string, ...parameters: SqlParameters): { changes: number; rowid: number } {
    const { changes, lastInsertRowid } = this.prepareStatement(sql).run(...parameters as SqlValue[]);
    return { changes: Number(changes), rowid: Number(lastInsertRowid) };
  }

  /** Rewrites the file without deleted content. Returns false if another connection keeps the WAL from being cleared. */
  vacuum(): boolean {
    this.exec("VACUUM");
    this.needsVacuum = false;
    return this.value("PRAGMA wal_checkpoint(TRUNCATE)") === 0;
  }

  /** Inserts one row and returns its rowid. The table and column names come from code, never from input. */
  insert(table: string, row: Record<string, SqlValue>): number {
    const columns = Object.keys(row);
    // Building and looking up the SQL would take a sixth of a bulk insert's time.
    let last = this.#lastInserts.get(table);
    if (last?.columns.length !== columns.length || last.columns.some((column, index) => column !== columns[index])) {
      const sql = `INSERT INTO ${table} (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`;
      this.#lastInserts.set(table, last = { columns, sql });
    }
    return this.run(last.sql, ...Object.values(row)).rowid;
  }

  /** Sets columns of the row with this `id`. The table and column names come from code, never from input. */
  update(table: string, id: string, changes: Record<string, SqlValue>): void {
    const assignments = Object.keys(changes).map((column) => `${column} = ?`).join(", ");
    this.run(`UPDATE ${table} SET ${assignments} WHERE id = ?`, ...Object.values(changes), id);
  }

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  /** Takes the write lock first: a deferred transaction that upgrades fails at once when another process has written. */
  write<Result>(callback: () => Result): Result {
    return this.#runTransaction("BEGIN IMMEDIATE", callback);
  }

  /** Runs `callback` on a consistent snapshot without blocking writers. */
  read<Result>(callback: () => Result): Result {
    return this.#runTransaction("BEGIN", callback);
  }

  close(): void {
    this.connection.close();
  }

  #runTransaction<Result>(beginSql: string, callback: () => Result): Result {
    this.run(beginSql);
    try {
      const result = callback();
      this.run("COMMIT");
      return result;
    } catch (error) {
      // SQLite has already rolled back after some errors, such as a full disk.
      if (this.connection.isTransaction) this.run("ROLLBACK");
      throw error;
    }
  }
}
