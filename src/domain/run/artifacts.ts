import { citeCommand } from "../../base/hints.ts";
import { resolveId } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";

/** A file copied into the data directory and attached to a run. */
export interface Artifact {
  id: string;
  run_id: string;
  name: string;
  sha256: string;
  bytes: number;
  actor_name: string;
  created_at: string;
}

export function listArtifacts(tx: Tx, runId: string): Artifact[] {
  return tx.db.all("SELECT * FROM artifacts WHERE run_id = ? ORDER BY created_at, id", runId);
}

export function findArtifact(tx: Tx, reference: string): Artifact {
  const kind = {
    table: "artifacts",
    noun: "artifact",
    listCommand: citeCommand("run artifact list", { run_id: "RUN" }),
  };
  return tx.db.get("SELECT * FROM artifacts WHERE id = ?", resolveId(tx, kind, reference))!;
}
