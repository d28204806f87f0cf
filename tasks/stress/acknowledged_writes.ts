import type { Database } from "../../src/store/database.ts";

type Row = Record<string, string | number>;

/** The writes acknowledged to the agents, which are verified against the database after the agents stop. */
export class AcknowledgedWrites {
  readonly counters: Record<string, number> = {};
  readonly errors: string[] = [];
  /** The highest task number assigned so far. */
  lastTaskNumber = 1;
  readonly #expectedRows: [table: string, row: Row][] = [];

  incrementCounter(name: string, amount: number = 1): void {
    this.counters[name] = (this.counters[name] ?? 0) + amount;
  }

  /** Records an acknowledged write: exactly one row of `table` must match `row`. */
  expectRow(table: string, row: Row): void {
    this.#expectedRows.push([table, row]);
    this.incrementCounter("acknowledged writes checked");
  }

  findLostWrites(database: Database): string[] {
    return this.#expectedRows.flatMap(([table, row]) => {
      const condition = Object.keys(row).map((column) => `${column} = :${column}`).join(" AND ");
      const rowCount = database.value<number>(`SELECT count(*) FROM ${table} WHERE ${condition}`, row);
      return rowCount === 1 ? [] : [`${table} has ${rowCount} rows for the acknowledged ${JSON.stringify(row)}`];
    });
  }
}
