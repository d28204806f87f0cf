import type { Tx } from "../../store/store.ts";

/** Returns the IDs of the synced projects. With `onlyUnsent`, only those that may have something to send. */
export function listSyncedProjectIds(tx: Tx, onlyUnsent: boolean): string[] {
  return tx.db.values(
    `SELECT project_id FROM sync_remotes r JOIN projects p ON p.id = project_id WHERE deleted_at IS NULL AND (
       NOT ? OR needs_rewrite OR EXISTS (SELECT 1 FROM sync_dirty_rows WHERE project_id = r.project_id)
       OR EXISTS (SELECT 1 FROM sync_changes WHERE project_id = r.project_id AND published = 0))`,
    Number(onlyUnsent),
  );
}

export function isSynced(tx: Tx, projectId: string): boolean {
  return !!tx.db.get("SELECT 1 FROM sync_remotes WHERE project_id = ?", projectId);
}
