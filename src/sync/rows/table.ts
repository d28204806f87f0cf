import * as v from "valibot";
import type { SqlValue } from "../../store/database.ts";
import type { Tx } from "../../store/store.ts";

export type RowOf<SourceTable extends Table<v.ObjectEntries>> = v.InferOutput<
  v.ObjectSchema<SourceTable["fields"], undefined>
>;

/** The exported columns of a table, each with the schema that validates it on import. */
export class Table<Fields extends v.ObjectEntries> {
  readonly #columns: string[];
  /** The arguments of `json_object` that select a row. */
  readonly selection: string;
  readonly #defaults: Record<string, unknown>;

  /** `jsonColumns` names the columns that contain JSON. `order` must give the same row order in every store. */
  constructor(
    readonly name: string,
    readonly fields: Fields,
    readonly order: string,
    jsonColumns: string[] = [],
  ) {
    this.#columns = Object.keys(fields);
    this.#defaults = Object.fromEntries(this.#columns.map((column) => [column, v.getDefault(fields[column])]));
    this.selection = this.#columns.map((column) => {
      if (fields[column].type === "boolean") return `'${column}', json(iif(${column}, 'true', 'false'))`;
      return `'${column}', ${jsonColumns.includes(column) ? `json(${column})` : column}`;
    }).join(", ");
  }

  /** Returns the rows whose `column` equals `value`. */
  listRows(tx: Tx, column: string, value: string): RowOf<this>[] {
    const sql = `SELECT json_object(${this.selection}) FROM ${this.name} WHERE ${column} = ? ORDER BY ${this.order}`;
    return tx.db.objects(sql, value);
  }

  /** Inserts the exported fields of `row` together with `localColumns`, and returns the rowid. */
  insert(tx: Tx, row: RowOf<this>, localColumns: Record<string, SqlValue>): number {
    const columns: Record<string, SqlValue> = {};
    for (const column of this.#columns) columns[column] = toSqlValue(row[column as keyof typeof row]);
    return tx.db.insert(this.name, Object.assign(columns, localColumns));
  }

  update(tx: Tx, id: string, changes: Partial<RowOf<this>>): void {
    const columns = Object.entries(changes).filter(([column]) => column in this.fields);
    tx.db.update(this.name, id, Object.fromEntries(columns.map(([column, value]) => [column, toSqlValue(value)])));
  }

  /** Returns `row` without the fields that equal their schema default. */
  omitDefaults(row: RowOf<this>): Record<string, unknown> {
    const result: Record<string, unknown> = {};
    for (const column of this.#columns) {
      const value = row[column as keyof typeof row];
      if (!isJsonEqual(value, this.#defaults[column])) result[column] = value;
    }
    return result;
  }
}

export function isJsonEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

export function toSqlValue(value: unknown): SqlValue {
  if (typeof value === "boolean") return Number(value);
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value as SqlValue;
}
