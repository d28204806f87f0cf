import type { Tx } from "../../store/store.ts";

/**
 * A one-query filter before `hasTaskUpdates`, for callers that poll. It may be true for a change that is no update,
 * such as a new label. It misses a rule that was written elsewhere before the run began, and arrived later.
 */
export function hasUndeliveredChanges(tx: Tx, runId: string, holder: string): boolean {
  return !!tx.db.get(
    `SELECT 1 FROM (
       SELECT 'event:' || e.id AS key FROM runs r JOIN events e ON e.task_id = r.task_id
       WHERE r.id = :run AND e.run_id IS NOT :run AND e.kind IN ('comment', 'updated', 'blocked')
         AND e.seq > (SELECT min(seq) FROM events WHERE task_id = r.task_id AND run_id = :run)
       UNION ALL
       SELECT 'record:' || e.id || '@' || e.revision FROM runs r JOIN records e ON e.project_id = r.project_id
       WHERE r.id = :run AND e.delivery = 'always' AND e.updated_at >= r.started_at
     ) WHERE key NOT IN (SELECT key FROM deliveries WHERE run_id = :run AND holder = :holder) LIMIT 1`,
    { run: runId, holder },
  );
}
