import { addMilliseconds, DAY } from "../../base/time.ts";
import type { Tx } from "../../store/store.ts";
import { findAlwaysRecordsBudgetError } from "../context/budget.ts";
import { listBlockingFailures } from "../evidence/check_state.ts";
import { formatReviewFlags } from "../review/flags.ts";
import { getReviewFlags } from "../review/reviews.ts";
import type { Run } from "../run/runs.ts";

/** An unvalidated completion that needs no review is listed until it is approved, for at most this duration. */
const UNVALIDATED_RETENTION_MS = 7 * DAY;

/** An item that requires user action. */
export interface AttentionItem {
  kind: keyof typeof QUERIES_BY_KIND;
  project_id: string;
  /** The ID of the project, run, failed execution, check, task or knowledge item. */
  id: string;
  run_id: string | null;
  task_number: number | null;
  title: string;
  detail: string;
  at: string;
}

const TASK_COLUMNS = "t.project_id, t.number AS task_number, t.title";
const ACTIVE_PROJECTS_SQL = "(SELECT id FROM projects WHERE deleted_at IS NULL)";
const OPEN_RUNS_SQL =
  `runs r CROSS JOIN tasks t ON t.id = r.task_id AND r.status = 'running' AND r.project_id IN ${ACTIVE_PROJECTS_SQL}`;

const QUERIES_BY_KIND = {
  budget: `SELECT id, NULL AS run_id, id AS project_id, NULL AS task_number, 'Every claim fails' AS title,
      'The records in every claim exceed their budget' AS detail,
      (SELECT max(updated_at) FROM records WHERE project_id = p.id) AS at
    FROM projects p WHERE id IN (SELECT value FROM json_each(:overBudget))`,
  stale:
    `SELECT r.id, r.id AS run_id, ${TASK_COLUMNS}, r.actor_name AS detail, r.expires_at AS at FROM ${OPEN_RUNS_SQL} WHERE r.stale`,
  failing:
    `SELECT coalesce(v.execution_id, v.id) AS id, v.run_id, ${TASK_COLUMNS}, v.command AS detail, v.created_at AS at
    FROM json_each(:failures) failure CROSS JOIN validations v ON v.id = failure.value
      CROSS JOIN runs r ON r.id = v.run_id CROSS JOIN tasks t ON t.id = r.task_id`,
  blocked: `SELECT t.id, NULL AS run_id, ${TASK_COLUMNS}, t.blocked_reason AS detail, t.updated_at AS at FROM tasks t
    WHERE project_id IN ${ACTIVE_PROJECTS_SQL} AND state = 'blocked' AND blocked_reason IS NOT NULL`,
  approval: `SELECT id, NULL AS run_id, project_id, NULL AS task_number, name AS title,
      'A check from another machine' AS detail, created_at AS at
    FROM checks WHERE project_id IN ${ACTIVE_PROJECTS_SQL} AND NOT approved`,
  conflict: `SELECT id, NULL AS run_id, id AS project_id, NULL AS task_number, 'Concurrent edits conflict' AS title,
      'Choose which values to keep' AS detail, updated_at AS at
    FROM projects WHERE id IN (SELECT value FROM json_each(:conflicted))`,
  review:
    `SELECT t.id, NULL AS run_id, ${TASK_COLUMNS}, review_flags AS detail, t.closed_at AS at, review_risk FROM tasks t
    WHERE project_id IN ${ACTIVE_PROJECTS_SQL} AND review = 'pending' AND +state = 'done'`,
  unvalidated: `SELECT t.id, NULL AS run_id, ${TASK_COLUMNS}, '' AS detail, t.closed_at AS at FROM tasks t
    WHERE project_id IN ${ACTIVE_PROJECTS_SQL} AND state = 'done' AND rank <= -unixepoch(:since)
      AND evidence ->> 'level' = 'unvalidated' AND review IS NULL`,
  draft: `SELECT id, NULL AS run_id, project_id, NULL AS task_number, title, created_by AS detail, updated_at AS at
    FROM knowledge WHERE project_id IN ${ACTIVE_PROJECTS_SQL} AND status = 'draft' AND deleted_at IS NULL`,
};

/** Returns limitPerKind items of each kind (the latest, or the riskiest reviews), so that one kind cannot displace another. */
export function listAttentionItems(
  tx: Tx,
  limitPerKind: number,
  conflictedProjectIds: string[],
): { concerns: AttentionItem[]; total: number } {
  const since = addMilliseconds(tx.now, -UNVALIDATED_RETENTION_MS);
  const failures = JSON.stringify(listFailureIds(tx));
  const overBudget = JSON.stringify(
    tx.db.values<string>(`SELECT id FROM ${ACTIVE_PROJECTS_SQL}`).filter((id) => findAlwaysRecordsBudgetError(tx, id)),
  );
  const conflicted = JSON.stringify(conflictedProjectIds);
  const groups = Object.entries(QUERIES_BY_KIND).map(([kind, query]) =>
    tx.db.all<AttentionItem & { of_kind: number }>(
      `SELECT :kind AS kind, id, run_id, project_id, task_number, title, substr(detail, 1, 200) AS detail, at,
         count(*) OVER () AS of_kind
       FROM (${query}) ORDER BY ${kind === "review" ? "review_risk DESC, at" : "at DESC"} LIMIT :limit`,
      { kind, since, failures, overBudget, conflicted, limit: limitPerKind },
    ).map((item) => kind === "review" ? { ...item, detail: formatReviewFlags(getReviewFlags(tx, item.id)) } : item)
  );
  return { concerns: groups.flat(), total: groups.reduce((sum, [first]) => sum + (first?.of_kind ?? 0), 0) };
}

/** Returns the IDs of the failed validations that prevent an open run from succeeding. */
function listFailureIds(tx: Tx): string[] {
  const openRuns = tx.db.all<Pick<Run, "id" | "project_id" | "task_id">>(
    `SELECT r.id, r.project_id, r.task_id FROM ${OPEN_RUNS_SQL}`,
  );
  return openRuns.flatMap((run) => listBlockingFailures(tx, run)).map(({ id }) => id);
}
