import { getCurrentTime, SYSTEM_CLOCK } from "../../src/base/clock.ts";
import { refreshProjectStates } from "../../src/domain/task/state.ts";
import type { Database } from "../../src/store/database.ts";
import { withRollback } from "../../src/store/savepoint.ts";
import type { Tx } from "../../src/store/store.ts";
import { buildMatchExpression, extractQueryTerms } from "../../src/text/tokenizer.ts";

function buildSymmetricDifferenceSql(derived: string, source: string): string {
  return `SELECT * FROM (${derived} EXCEPT SELECT * FROM (${source}))
    UNION ALL SELECT * FROM (SELECT * FROM (${source}) EXCEPT ${derived})`;
}

/** Maps the description of each invariant violation to the query that returns the violating rows. */
const VIOLATION_QUERIES: Record<string, string> = {
  "the integrity check fails": "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
  "a foreign key is dangling": "SELECT * FROM pragma_foreign_key_check",
  "task numbers have gaps": "SELECT project_id FROM tasks GROUP BY 1 HAVING max(number) != count(*)",
  "a task had two live runs": `SELECT a.id, b.id AS later FROM runs a JOIN runs b USING (task_id)
    WHERE a.rowid < b.rowid AND (a.ended_at IS NULL OR a.ended_at > b.started_at)`,
  "a closed task has a live run": `SELECT r.id FROM runs r JOIN tasks t ON t.id = r.task_id
    WHERE r.status = 'running' AND t.outcome IS NOT NULL`,
  "a run has no claim in the history": "SELECT id FROM runs EXCEPT SELECT run_id FROM events WHERE kind = 'claimed'",
  "a success lacks a pass on its final files": `SELECT id FROM runs r
    WHERE status = 'succeeded' AND evidence_level IS NOT 'unvalidated' AND NOT EXISTS (
      SELECT 1 FROM validations v JOIN executions e ON e.id = v.execution_id
      WHERE v.status = 'passed' AND e.exit_code = 0 AND v.fingerprint = r.fingerprint)`,
  "a done task has no successful run":
    "SELECT id FROM tasks WHERE outcome = 'done' EXCEPT SELECT task_id FROM runs WHERE status = 'succeeded'",
  "a command is recorded as running": "SELECT id FROM executions WHERE status = 'running'",
  "task_counts is inconsistent": buildSymmetricDifferenceSql(
    "SELECT * FROM task_counts WHERE count != 0",
    "SELECT project_id, state, count(*) FROM tasks GROUP BY 1, 2",
  ),
  "task_labels is inconsistent": buildSymmetricDifferenceSql(
    "SELECT project_id, lower(label), state, rank, seq FROM task_labels",
    "SELECT project_id, lower(value), state, rank, seq FROM tasks, json_each(labels)",
  ),
  "task_search is inconsistent": buildSymmetricDifferenceSql(
    "SELECT rowid FROM task_search",
    "SELECT seq FROM tasks UNION ALL SELECT -seq FROM events WHERE body != ''",
  ),
  "records_search is inconsistent": buildSymmetricDifferenceSql(
    "SELECT rowid FROM records_search",
    "SELECT seq FROM records",
  ),
  "knowledge_search is inconsistent": buildSymmetricDifferenceSql(
    "SELECT rowid FROM knowledge_search",
    "SELECT seq FROM knowledge",
  ),
};

/** Returns the invariant violations in `db`. No command may be running on it. */
export function findInvariantViolations(db: Database): string[] {
  return db.write(() => {
    const violations = Object.entries(VIOLATION_QUERIES).map((
      [description, sql],
    ): [string, unknown[]] => [description, db.all(sql)]);
    violations.push(["a stored state is inconsistent", findTasksWithWrongState(db)], [
      "search misses a task",
      findUnsearchableTasks(db),
    ]);
    return violations.filter(([, rows]) => rows.length > 0)
      .map(([description, rows]) => `${description} (${rows.length}): ${JSON.stringify(rows.slice(0, 3))}`);
  });
}

function findTasksWithWrongState(db: Database): string[] {
  const queryStates = (): Set<string> => new Set(db.values<string>("SELECT id || ' ' || state FROM tasks"));
  const tx: Tx = { db, now: getCurrentTime(SYSTEM_CLOCK), actor: { id: "checker", name: "checker", kind: "person" } };
  const derived = withRollback(tx, () => {
    for (const id of db.values<string>("SELECT id FROM projects")) refreshProjectStates(tx, id);
    return queryStates();
  });
  return [...queryStates().difference(derived)];
}

function findUnsearchableTasks(db: Database): unknown[] {
  return db.all<{ seq: number; title: string }>("SELECT seq, title FROM tasks").filter(({ seq, title }) => {
    const match = buildMatchExpression(extractQueryTerms(title), "all");
    return match && !db.get("SELECT 1 FROM task_search WHERE task_search MATCH ? AND rowid = ?", match, BigInt(seq));
  });
}
