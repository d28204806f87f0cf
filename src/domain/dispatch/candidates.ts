import { DISPATCH_ACTOR_PREFIX, isDispatchedRun } from "../../base/dispatch_actor.ts";
import type { Tx } from "../../store/store.ts";
import { listMergeQueue, type QueueEntry } from "../merge/queue.ts";
import { isReviewRequired } from "../review/reviews.ts";
import { getRunById } from "../run/runs.ts";
import { isAssignedHere } from "../task/assignment.ts";
import { buildAllLabelsCondition } from "../task/listing.ts";
import type { Task } from "../task/tasks.ts";

export const EXTERNAL_TEXT_REASON = "it has text that arrived by sync or import";

/** The tasks that the user asked to dispatch. With neither field, it is every task of the project. */
export interface TaskSelection {
  projectId: string;
  taskIds?: ReadonlySet<string>;
  labels?: string[];
}

/** The position of a task in the order of dispatch. `group` is an index of CANDIDATE_GROUPS. */
export interface CandidateCursor {
  group: number;
  rank: number;
  seq: number;
}

export type CandidateRow = CandidateCursor & Pick<Task, "id" | "number" | "title" | "state">;

const FAILED_TASK_IDS_SQL = "SELECT task_id FROM dispatch_attempts WHERE outcome IN ('failed', 'unavailable')";
const FAILURE_COUNT_SQL = `(SELECT count(*) FROM (${FAILED_TASK_IDS_SQL}) WHERE task_id = t.id)`;

/**
 * The tasks that a dispatcher on this machine holds come first. Those on which the agent has failed come last, by their
 * number of failures, so that one task cannot make the agent look broken. Only the ready tasks can be many, and an
 * index has them in order.
 */
const CANDIDATE_GROUPS = [
  {
    condition: `t.state = 'in_progress' AND EXISTS (SELECT 1 FROM runs r WHERE r.task_id = t.id AND r.status = 'running'
      AND r.lease_id IS NOT NULL AND r.actor_id GLOB '${DISPATCH_ACTOR_PREFIX}*')`,
  },
  { condition: `t.state = 'ready' AND ${FAILURE_COUNT_SQL} = 0`, isPaged: true },
  { condition: `+t.state = 'ready' AND t.id IN (${FAILED_TASK_IDS_SQL})`, order: `${FAILURE_COUNT_SQL},` },
];

/**
 * Returns the next of the selected tasks that are ready or held, or an empty array at the end. `pageSize` limits the
 * number of ready tasks.
 */
export function listCandidatePage(
  tx: Tx,
  { projectId, taskIds, labels = [] }: TaskSelection,
  pageSize: number,
  after?: CandidateCursor,
): CandidateRow[] {
  for (const [group, { condition, isPaged, order = "" }] of CANDIDATE_GROUPS.entries()) {
    if (after && (group < after.group || (group === after.group && !isPaged))) continue;
    const { rank = -1, seq = -1 } = group === after?.group ? after : {};
    // A unary plus keeps SQLite from walking the project's tasks when a list of IDs is shorter.
    const projectColumn = taskIds || order ? "+t.project_id" : "t.project_id";
    const rows = tx.db.all<CandidateRow>(
      `SELECT ${group} AS "group", rank, seq, id, number, title, state FROM tasks t
       WHERE ${projectColumn} = :project AND ${condition} AND (rank, seq) > (:rank, :seq)
         AND ${taskIds ? "t.id IN (SELECT value FROM json_each(:ids))" : ":ids IS NULL"}
         AND ${buildAllLabelsCondition("t")}
       ORDER BY ${order} rank, seq LIMIT :limit`,
      {
        ...{ project: projectId, rank, seq, limit: isPaged ? pageSize : -1 },
        ...{ ids: taskIds ? JSON.stringify([...taskIds]) : null, labels: JSON.stringify(labels) },
      },
    );
    if (rows.length > 0) return rows;
  }
  return [];
}

export function listAllCandidates(tx: Tx, selection: TaskSelection): CandidateRow[] {
  const pages: CandidateRow[][] = [];
  do pages.push(listCandidatePage(tx, selection, Number.MAX_SAFE_INTEGER, pages.at(-1)?.at(-1))); while (
    pages.at(-1)!.length > 0
  );
  return pages.flat();
}

/** Returns why `task` is dispatched only if it is named. A label is no consent, since others can set it. */
export function findExclusionReason(tx: Tx, task: Task, { taskIds }: TaskSelection): string | undefined {
  if (taskIds?.has(task.id)) return undefined;
  const isAgentCreated = tx.db.get(
    "SELECT 1 FROM events WHERE task_id = ? AND kind = 'created' AND actor_id GLOB ?",
    task.id,
    `${DISPATCH_ACTOR_PREFIX}*`,
  );
  if (isAgentCreated) return "a dispatched agent created it";
  if (task.assignee) return isAssignedHere(task, tx.actor) ? undefined : `it is assigned to ${task.assignee}`;
  const hasExternalText = tx.db.value("SELECT has_external_text FROM tasks WHERE id = ?", task.id);
  return hasExternalText ? EXTERNAL_TEXT_REASON : undefined;
}

/** Returns the selected tasks whose dispatched work is unmerged and needs no review, each after its prerequisites. */
export function listMergeCandidates(tx: Tx, { projectId, taskIds, labels = [] }: TaskSelection): QueueEntry[] {
  return listMergeQueue(tx, projectId).filter(({ task, submission }) =>
    (taskIds?.has(task.id) ?? true) && submission && task.merge_status !== "missing" &&
    isDispatchedRun(getRunById(tx, submission.run_id)) && !isReviewRequired(tx, task) &&
    tx.db.get(`SELECT 1 FROM tasks t WHERE id = :id AND ${buildAllLabelsCondition("t")}`, {
      id: task.id,
      labels: JSON.stringify(labels),
    })
  );
}
