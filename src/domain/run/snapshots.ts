import type { Tx } from "../../store/store.ts";
import { maskDocument } from "../../text/document_masking.ts";

export function saveSnapshot(tx: Tx, runId: string, snapshot: object): void {
  tx.db.insert("snapshots", { run_id: runId, content: JSON.stringify(maskDocument(snapshot)) });
}

/** Returns the context delivered to the run's agent, or null if there is none, as for a run opened by `task done`. */
export function findSnapshot<Snapshot>(tx: Tx, runId: string): Snapshot | null {
  return tx.db.objects<Snapshot>("SELECT content FROM snapshots WHERE run_id = ?", runId)[0] ?? null;
}
