import { DataPaths } from "../../base/data_paths.ts";
import type { Tx } from "../../store/store.ts";
import { getProcessState } from "../../system/process/identity.ts";
import { isLivenessLockAbandoned } from "../../system/process/liveness_lock.ts";

export interface OrphanedExecution {
  id: string;
  run_id: string;
  supervisor: string;
  process_group: string | null;
}

/**
 * Returns the task IDs of open runs that are not yet marked stale, and have expires_at <= tx.now or more than twice
 * lease_ms left, which only a clock that was ahead can have written.
 */
export function findTasksWithExpiredLeases(tx: Tx): string[] {
  return tx.db.values(
    `SELECT task_id FROM runs WHERE status = 'running' AND stale = 0
       AND (expires_at <= :now OR 1000 * (unixepoch(expires_at, 'subsec') - unixepoch(:now, 'subsec')) > 2 * lease_ms)`,
    { now: tx.now },
  );
}

/** Returns executions with status `running` whose supervisor process has exited. */
export function findOrphanedExecutions(tx: Tx): OrphanedExecution[] {
  return tx.db.all<OrphanedExecution>(
    "SELECT id, run_id, supervisor, process_group FROM executions WHERE status = 'running'",
  )
    .filter(({ id, run_id, supervisor }) => {
      const state = getProcessState(supervisor);
      if (state !== "unknown") return state === "exited";
      return isLivenessLockAbandoned(new DataPaths(tx.db.path).getExecutionLockPath(run_id, id));
    });
}

/** Renewal requires a disk write, so a lease is renewed only after 5% of lease_ms has elapsed. */
const RENEWAL_DUE_SQL =
  "status = 'running' AND 1000 * (unixepoch(expires_at, 'subsec') - unixepoch(?, 'subsec')) < lease_ms * 0.95";

export function isRenewalDue(tx: Tx, runId: string): boolean {
  return !!tx.db.get(`SELECT 1 FROM runs WHERE id = ? AND ${RENEWAL_DUE_SQL}`, runId, tx.now);
}

/** Returns the IDs of runs leased to tx.actor.process that are due for renewal. Every request is a heartbeat. */
export function findOwnRunsDueForRenewal(tx: Tx): string[] {
  if (!tx.actor.process) return [];
  return tx.db.values(`SELECT id FROM runs WHERE holder = ? AND ${RENEWAL_DUE_SQL}`, tx.actor.process, tx.now);
}

export function hasExpiredState(tx: Tx): boolean {
  return findTasksWithExpiredLeases(tx).length > 0 || findOrphanedExecutions(tx).length > 0 ||
    findOwnRunsDueForRenewal(tx).length > 0;
}
