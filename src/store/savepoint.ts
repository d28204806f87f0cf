import type { Tx } from "./store.ts";

/** Runs `callback` in a savepoint, rolls the savepoint back, and returns the callback's result. */
export function withRollback<Result>(tx: Tx, callback: (tx: Tx) => Result): Result {
  tx.db.exec("SAVEPOINT trial");
  const result = callback(tx);
  tx.db.exec("ROLLBACK TO trial; RELEASE trial");
  return result;
}
