import type { Tx } from "../../store/store.ts";

/** Returns the keys of what tx.actor has been sent about the run. Each MCP conversation has its own set. */
export function listDeliveredKeys(tx: Tx, runId: string): Set<string> {
  const sql = "SELECT key FROM deliveries WHERE run_id = ? AND holder = ?";
  return new Set(tx.db.values<string>(sql, runId, tx.actor.process ?? ""));
}

export function recordDeliveries(tx: Tx, runId: string, keys: string[]): void {
  const sql = "INSERT OR IGNORE INTO deliveries SELECT ?, ?, value FROM json_each(?)";
  tx.db.run(sql, runId, tx.actor.process ?? "", JSON.stringify(keys));
}

/** An edited record has a new key, so it is delivered again. */
export function getRecordKey({ id, revision }: { id: string; revision: number }): string {
  return `record:${id}@${revision}`;
}
