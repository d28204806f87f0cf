import type { Tx } from "../../store/store.ts";

const DERIVED_STATE_SQL = `CASE
  WHEN deleted_at IS NOT NULL THEN 'deleted'
  WHEN outcome IS NOT NULL THEN outcome
  WHEN blocked_reason IS NOT NULL OR EXISTS (
    SELECT 1 FROM dependencies d JOIN tasks blocker ON blocker.id = d.blocker_id
    WHERE d.task_id = tasks.id AND blocker.outcome IS NULL AND blocker.deleted_at IS NULL
  ) THEN 'blocked'
  WHEN EXISTS (SELECT 1 FROM runs WHERE task_id = tasks.id AND status = 'running' AND NOT stale) THEN 'in_progress'
  ELSE 'ready'
END`;

/** Recomputes tasks.state, which is stored so that lists can use an index. Call after any input of it changes. */
export function refreshState(tx: Tx, taskId: string): void {
  refreshMatchingStates(tx, "id = ?", taskId);
}

export function refreshDependents(tx: Tx, blockerId: string): void {
  refreshMatchingStates(tx, "id IN (SELECT task_id FROM dependencies WHERE blocker_id = ?)", blockerId);
}

export function refreshProjectStates(tx: Tx, projectId: string): void {
  refreshMatchingStates(tx, "project_id = ?", projectId);
}

function refreshMatchingStates(tx: Tx, condition: string, value: string): void {
  tx.db.run(
    `UPDATE tasks SET state = ${DERIVED_STATE_SQL} WHERE ${condition} AND state != ${DERIVED_STATE_SQL}`,
    value,
  );
}
