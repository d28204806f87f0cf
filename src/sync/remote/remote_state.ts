import type { ErrorReport } from "../../base/errors.ts";
import type { Tx } from "../../store/store.ts";
import { SyncError } from "./errors.ts";
import type { RemoteAddress } from "./git_settings.ts";

export const DEFAULT_REF = "refs/istok/sync";

/** Where a project is synced, and how far. */
export interface RemoteState extends RemoteAddress {
  project_id: string;
  ref: string;
  /** The last commit that was merged or pushed. */
  tip: string | null;
  /** Counts the erasures that the remote's history does not reflect yet. */
  needs_rewrite: number;
  synced_at: string | null;
  /** The last problem that a sync found and corrected. */
  warning: string | null;
  /** The JSON of an ErrorReport, if the last attempt failed. */
  error: string | null;
}

export function findRemoteState(tx: Tx, projectId: string): RemoteState | undefined {
  return tx.db.get("SELECT * FROM sync_remotes WHERE project_id = ?", projectId);
}

export function requireRemoteState(tx: Tx, projectId: string): RemoteState {
  const state = findRemoteState(tx, projectId);
  if (!state) throw new SyncError("disabled", "Sync is not enabled for this project.");
  return state;
}

export function updateRemoteState(tx: Tx, projectId: string, changes: Partial<RemoteState>): void {
  const assignments = Object.keys(changes).map((column) => `${column} = :${column}`).join(", ");
  tx.db.run(`UPDATE sync_remotes SET ${assignments} WHERE project_id = :project`, { ...changes, project: projectId });
}

export function getLastError({ error }: RemoteState): ErrorReport | null {
  return error ? JSON.parse(error) : null;
}
