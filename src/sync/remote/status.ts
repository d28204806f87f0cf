import type { ErrorReport } from "../../base/errors.ts";
import { listUnapprovedCommands, type UnapprovedCommand } from "../../domain/project/approval.ts";
import type { Tx } from "../../store/store.ts";
import { iteratePendingChanges } from "../log/capture.ts";
import { ProjectLog } from "../log/project_log.ts";
import { type Conflict, listStoredConflicts, toConflict } from "../merge/conflict_list.ts";
import { findRemoteState, getLastError } from "./remote_state.ts";

export interface SyncStatus {
  enabled: boolean;
  /** The git remote's name, if it was given by name. */
  remote: string | null;
  url: string | null;
  ref: string | null;
  /** This machine's name. */
  machine: string;
  /** When this machine last agreed with the remote. */
  synced_at: string | null;
  /** The number of changes that the remote does not have, including erasures. */
  unsent: number;
  /** Why the last attempt failed, or null if it succeeded. */
  error: ErrorReport | null;
  warning: string | null;
  /** Bundles can cause conflicts too, so there may be some while `enabled` is false. */
  conflicts: Conflict[];
  unapproved: UnapprovedCommand[];
}

export function computeSyncStatus(tx: Tx, projectId: string): SyncStatus {
  const log = new ProjectLog(tx, projectId);
  const state = findRemoteState(tx, projectId);
  const pendingChanges = state ? [...iteratePendingChanges(log)] : [];
  const countSql = "SELECT count(*) FROM sync_changes WHERE project_id = ? AND published = 0";
  return {
    enabled: !!state,
    remote: state?.name ?? null,
    url: state?.url ?? null,
    ref: state?.ref ?? null,
    machine: log.machine,
    synced_at: state?.synced_at ?? null,
    unsent: state ? pendingChanges.length + tx.db.value<number>(countSql, projectId)! + state.needs_rewrite : 0,
    error: state ? getLastError(state) : null,
    warning: state?.warning ?? null,
    conflicts: listStoredConflicts(log).map((conflict) => toConflict(log, conflict)),
    unapproved: listUnapprovedCommands(tx, projectId),
  };
}

export function listConflictedProjectIds(tx: Tx): string[] {
  const sql = "SELECT id FROM projects WHERE deleted_at IS NULL AND id IN (SELECT project_id FROM sync_conflicts)";
  // A stored conflict may have been ended by an edit that is not in the log yet.
  return tx.db.values<string>(sql).filter((id) => computeSyncStatus(tx, id).conflicts.length > 0);
}
