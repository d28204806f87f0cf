import type { Database } from "./database.ts";

/** Runs `callback` without the triggers that forbid updates of `table`. Call it inside a transaction. */
export function withMutableTable<Result>(database: Database, table: string, callback: () => Result): Result {
  const trigger = `${table}_stay`;
  const definition = database.value<string>("SELECT sql FROM sqlite_schema WHERE name = ?", trigger);
  if (!definition) return callback();
  database.exec(`DROP TRIGGER ${trigger}`);
  const result = callback();
  database.exec(definition);
  return result;
}
