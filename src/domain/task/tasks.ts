import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { checkRevision } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";
import type { Justification, Verification } from "../verification/verification.ts";

/** Task states in list order. */
export const TASK_STATES = ["in_progress", "ready", "blocked", "done", "cancelled"] as const;
export type TaskState = typeof TASK_STATES[number] | "deleted";

/** The evidence of a completed task. Level `imported` means that an external tracker closed it. */
export interface EvidenceSummary {
  level: "required" | "checked" | "unvalidated" | "imported";
  commands: string[];
  /** Absent if the task was imported, or completed by a version without verification. `tests` is truncated. */
  verification?: Verification;
  /** Present if the task was completed with a justification. */
  justification?: Justification;
}

export const REVIEW_STATUSES = ["pending", "approved", "changes_requested"] as const;
export type ReviewStatus = typeof REVIEW_STATUSES[number];

/** Where the work of a done task is. `missing`: no checkout and no branch holds it any more. */
export const MERGE_STATUSES = ["uncommitted", "unmerged", "merged", "missing"] as const;
export type MergeStatus = typeof MERGE_STATUSES[number];

/** The task's open run. */
export interface LeaseHolder {
  run_id: string;
  actor_name: string;
  /** Null for this machine. */
  machine: string | null;
  expires_at: string;
}

export interface TaskSummary {
  id: string;
  number: number;
  title: string;
  state: TaskState;
  /** True if the open run's lease has expired, so any actor may claim the task. */
  stale: boolean;
  priority: number;
  labels: string[];
  assignee: string | null;
  parent: number | null;
  holder: LeaseHolder | null;
  evidence: EvidenceSummary | null;
  /** Null if no review is needed. `changes_requested` remains while the task is open again. */
  review: ReviewStatus | null;
  /** Null unless the task is done and has work to merge. */
  merge_status: MergeStatus | null;
  /** The branch that holds the work, or on which it is uncommitted. */
  branch: string | null;
  revision: number;
  updated_at: string;
}

export interface Task extends TaskSummary {
  project_id: string;
  /** Identifies the work of a done task. An approval applies to one value of it. */
  diff_id: string | null;
  description: string;
  acceptance_criteria: string;
  notes: string;
  blocked_reason: string | null;
  origin: string | null;
  created_by: string;
  created_at: string;
  closed_at: string | null;
  deleted_at: string | null;
}

// Reading one JSON string per row from SQLite is much faster than reading each column.
const SUMMARY_FIELDS = `'id', t.id, 'number', t.number, 'title', t.title, 'state', t.state,
  'stale', json(iif(r.stale, 'true', 'false')), 'priority', t.priority, 'labels', json(t.labels),
  'assignee', t.assignee, 'parent', (SELECT number FROM tasks WHERE id = t.parent_id),
  'holder', iif(r.id IS NULL, NULL, json_object('run_id', r.id, 'actor_name', r.actor_name, 'machine', r.machine,
    'expires_at', r.expires_at)),
  'evidence', json(t.evidence), 'review', t.review, 'merge_status', t.merge_status, 'branch', t.branch,
  'revision', t.revision, 'updated_at', t.updated_at`;
const DETAIL_FIELDS = `'project_id', t.project_id, 'diff_id', t.diff_id, 'description', t.description,
  'acceptance_criteria', t.acceptance_criteria, 'notes', t.notes, 'blocked_reason', t.blocked_reason, 'origin', t.origin,
  'created_by', t.created_by, 'created_at', t.created_at, 'closed_at', t.closed_at, 'deleted_at', t.deleted_at`;
const FROM_TASKS = "FROM tasks t LEFT JOIN runs r ON r.task_id = t.id AND r.status = 'running'";

/** Returns summaries of the tasks (table alias `t`) selected by `clauses`, the SQL after FROM. */
export function selectTasks(tx: Tx, clauses: string, ...parameters: (string | number)[]): TaskSummary[] {
  return tx.db.objects(`SELECT json_object(${SUMMARY_FIELDS}) ${FROM_TASKS} ${clauses}`, ...parameters);
}

/** Returns summaries of the tasks with these row numbers, in the order of seqs. */
export function listTasksBySeq(tx: Tx, seqs: number[]): TaskSummary[] {
  return selectTasks(tx, "JOIN json_each(?) wanted ON wanted.value = t.seq ORDER BY wanted.key", JSON.stringify(seqs));
}

export function getTaskById(tx: Tx, id: string): Task {
  return tx.db.objects<Task>(
    `SELECT json_object(${SUMMARY_FIELDS}, ${DETAIL_FIELDS}) ${FROM_TASKS} WHERE t.id = ?`,
    id,
  )[0];
}

export function findTaskIdIfPresent(tx: Tx, projectId: string, reference: string): string | undefined {
  const number = /^#?(\d{1,15})$/.exec(reference)?.[1];
  return number
    ? tx.db.value<string>("SELECT id FROM tasks WHERE project_id = ? AND number = ?", projectId, Number(number))
    : tx.db.value<string>("SELECT id FROM tasks WHERE project_id = ? AND id = ?", projectId, reference.toLowerCase());
}

/** Returns the task whose number or ID is reference, even if it is deleted. */
export function findAnyTask(tx: Tx, projectId: string, reference: string): Task {
  const id = findTaskIdIfPresent(tx, projectId, reference);
  if (id) return getTaskById(tx, id);
  throw new IstokError(
    "not_found",
    `There is no task ${truncateToLine(reference, 80)} in this project.`,
    /\s/.test(reference)
      ? createHint`A task is named by its number: see ${citeCommand("task list")}. New work begins with ${
        citeCommand("task start", { title: "What to do" })
      }.`
      : createHint`See ${citeCommand("task list")}.`,
  );
}

/** Like `findAnyTask`, but throws if the task is deleted or its revision is not `expectedRevision`. */
export function findTask(tx: Tx, projectId: string, reference: string, expectedRevision?: number): Task {
  const task = findAnyTask(tx, projectId, reference);
  if (task.deleted_at) {
    const hint = createHint`Restore it with ${citeCommand("task restore", { task_id: task.number })}.`;
    throw new IstokError("not_found", `Task ${task.number} was deleted.`, hint);
  }
  checkTaskRevision(task, expectedRevision);
  return task;
}

export function checkTaskRevision(task: Task, expected: number | undefined): void {
  checkRevision(`Task ${task.number}`, task.revision, expected, citeCommand("task show", { task_id: task.number }));
}

export function isClosed(task: TaskSummary): boolean {
  return task.state === "done" || task.state === "cancelled" || task.state === "deleted";
}
