import type { Tx } from "../../store/store.ts";
import { killProcessGroup } from "../../system/process/identity.ts";
import { refreshState } from "../task/state.ts";
import { findOrphanedExecutions, findOwnRunsDueForRenewal, findTasksWithExpiredLeases } from "./lease_expiry.ts";
import { renewLease } from "./leases.ts";

/** Renews the caller's leases, marks runs with expires_at <= tx.now as stale and orphaned executions as interrupted. */
export function reapExpiredState(tx: Tx): void {
  for (const runId of findOwnRunsDueForRenewal(tx)) renewLease(tx, runId);
  for (const taskId of findTasksWithExpiredLeases(tx)) {
    // A start in the future would keep the run the task's latest one.
    tx.db.run(
      `UPDATE runs SET stale = 1, expires_at = min(expires_at, :now), started_at = min(started_at, :now)
       WHERE task_id = :taskId AND status = 'running'`,
      { now: tx.now, taskId },
    );
    refreshState(tx, taskId);
  }
  for (const { id, process_group } of findOrphanedExecutions(tx)) {
    if (process_group) killProcessGroup(process_group);
    tx.db.update("executions", id, { status: "interrupted", ended_at: tx.now });
  }
}
