import type { Tx } from "../../store/store.ts";

export function listUsedLabels(tx: Tx, projectId: string): string[] {
  return tx.db.values("SELECT DISTINCT label FROM task_labels WHERE project_id = ? AND state != 'deleted'", projectId);
}
