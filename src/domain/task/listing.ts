import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import {
  listTasksBySeq,
  type MergeStatus,
  type ReviewStatus,
  TASK_STATES,
  type TaskState,
  type TaskSummary,
} from "./tasks.ts";

export interface TaskFilter {
  states?: readonly TaskState[];
  /** A task must have all of these labels. */
  labels?: string[];
  review?: ReviewStatus;
  mergeStatus?: MergeStatus;
  assignee?: string;
}

export interface TaskList {
  tasks: TaskSummary[];
  total: number;
}

export type TaskCounts = Record<typeof TASK_STATES[number], number>;

const ALL_TASKS_SOURCE = "tasks t WHERE project_id = :project AND state = :state";
const LABELED_TASKS_SOURCE = "task_labels t WHERE project_id = :project AND label = :label AND state = :state";

export function countTasks(tx: Tx, projectId: string): TaskCounts {
  return Object.fromEntries(TASK_STATES.map((state) => [state, countTasksInState(tx, projectId, state)])) as TaskCounts;
}

/**
 * Returns one page of tasks: in_progress first, then ready by priority and age, then the other states.
 * Pending reviews come riskiest first, and then oldest first.
 */
export function listTasks(tx: Tx, projectId: string, filter: TaskFilter, page: Page): TaskList {
  const { source, parameters } = buildSource(filter);
  const order = filter.review === "pending" ? "review_risk DESC, closed_at, seq" : "rank, seq";
  const seqs: number[] = [];
  let total = 0;
  // Each state is one range of an index, so a page never sorts more rows than it returns.
  for (const state of [...TASK_STATES, "deleted" as const]) {
    if (!(filter.states ?? TASK_STATES).some((requestedState) => requestedState === state)) continue;
    const stateParameters = { ...parameters, project: projectId, state };
    const count = source === ALL_TASKS_SOURCE
      ? countTasksInState(tx, projectId, state)
      : tx.db.value<number>(`SELECT count(*) FROM ${source}`, stateParameters)!;
    const window = { limit: page.limit - seqs.length, offset: Math.max(0, page.offset - total) };
    total += count;
    if (window.limit === 0 || window.offset >= count) continue;
    const sql = `SELECT seq FROM ${source} ORDER BY ${order} LIMIT :limit OFFSET :offset`;
    for (const seq of tx.db.values<number>(sql, { ...stateParameters, ...window })) seqs.push(seq);
  }
  return { tasks: listTasksBySeq(tx, seqs), total };
}

/** Returns a SQL condition that is true if row `alias` has every label in the JSON parameter `:labels`. */
export function buildAllLabelsCondition(alias: string): string {
  return `NOT EXISTS (SELECT 1 FROM json_each(:labels) wanted WHERE NOT EXISTS (
    SELECT 1 FROM task_labels l WHERE l.project_id = ${alias}.project_id AND l.label = wanted.value
      AND l.state = ${alias}.state AND l.rank = ${alias}.rank AND l.seq = ${alias}.seq))`;
}

/** Returns the FROM and WHERE clauses that select the tasks of `:project` in `:state` that satisfy `filter`. */
function buildSource(
  { review, mergeStatus, assignee, labels = [] }: TaskFilter,
): { source: string; parameters: Record<string, string | null> } {
  const conditions = [
    review && "review = :review",
    // Nearly every done task is merged, so the index of reviews is the more selective one.
    mergeStatus && `${review ? "+" : ""}merge_status = :status`,
    assignee && "assignee = :assignee COLLATE NOCASE",
  ].filter(Boolean);
  const isByLabel = conditions.length === 0 && labels.length > 0;
  const otherLabels = labels.slice(isByLabel ? 1 : 0);
  if (otherLabels.length > 0) conditions.push(buildAllLabelsCondition("t"));
  return {
    source: [isByLabel ? LABELED_TASKS_SOURCE : ALL_TASKS_SOURCE, ...conditions].join(" AND "),
    parameters: {
      review: review ?? null,
      status: mergeStatus ?? null,
      assignee: assignee ?? null,
      label: labels[0] ?? null,
      labels: JSON.stringify(otherLabels),
    },
  };
}

function countTasksInState(tx: Tx, projectId: string, state: TaskState): number {
  return tx.db.value("SELECT count FROM task_counts WHERE project_id = ? AND state = ?", projectId, state) ?? 0;
}
