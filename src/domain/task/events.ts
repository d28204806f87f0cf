import { generateId } from "../../base/ids.ts";
import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { maskDocument } from "../../text/document_masking.ts";
import { maskSecrets } from "../../text/masking.ts";
import { indexEvent } from "./search.ts";

export const EVENT_KINDS = [
  "created",
  "updated",
  "imported",
  "conflict",
  "comment",
  "progress",
  "handoff",
  "blocked",
  "unblocked",
  "dependency_added",
  "dependency_removed",
  "cancelled",
  "reopened",
  "deleted",
  "restored",
  "completed",
  "claimed",
  "resumed",
  "recovered",
  "moved",
  "validated",
  "dismissed",
  "run_ended",
  "approved",
  "changes_requested",
  "merged",
  "merge_failed",
  "overlap",
] as const;
export type EventKind = typeof EVENT_KINDS[number];

export type FieldValue = string | number | string[] | null;

/** A reviewer's comment on a range of lines. */
export interface LineComment {
  path: string;
  /** Whether the line numbers are those of the file before or after the task's change. */
  side: "old" | "new";
  line: number;
  end_line: number;
  body: string;
  /** The text of the first lines of the range, as reviewed. */
  lines: string[];
}

export interface EventData {
  /** `updated`: the previous and new value of each changed field. `conflict`: includes the discarded value. */
  changes?: Record<string, { from: FieldValue; to: FieldValue }>;
  /** `dependency_added`, `dependency_removed`: the blocker's number. */
  blocker?: number;
  /** `claimed`, `moved`: the run's checkout. */
  checkout?: string;
  /** `validated`, `run_ended`: the result. `completed`: the level of evidence. */
  status?: string;
  /** `validated`, `dismissed`: the validation's command. */
  command?: string;
  /** `validated`: whether Istok executed the command or its result was reported. */
  source?: string;
  /** `approved`, `changes_requested`, `merged`, `merge_failed`: the work that the event is about. */
  diff_id?: string;
  /** `changes_requested`: the comments on lines. */
  comments?: LineComment[];
  /** `merged`, `merge_failed`: the target branch. */
  branch?: string;
  /** `merged`: the commit that brought the work into the branch. */
  commit?: string;
  /** `merge_failed`: the files with conflicts. `overlap`: the files that both tasks change. */
  paths?: string[];
  /** `overlap`: the other task's number. */
  task?: number;
}

/** One event in a task's append-only history. */
export interface TaskEvent {
  id: string;
  kind: EventKind;
  run_id: string | null;
  actor_id: string;
  actor_name: string;
  body: string;
  data: EventData;
  created_at: string;
}

export interface NewEvent {
  id?: string;
  kind: EventKind;
  body?: string;
  runId?: string;
  data?: EventData;
}

export function recordEvent(
  tx: Tx,
  taskId: string,
  { id = generateId(), kind, body = "", runId, data = {} }: NewEvent,
): void {
  [body, data] = [maskSecrets(body), maskDocument(data)];
  const { rowid } = tx.db.run(
    `INSERT INTO events (id, project_id, task_id, run_id, kind, actor_id, actor_name, created_at, body, data)
     SELECT ?, project_id, id, ?, ?, ?, ?, ?, ?, ? FROM tasks WHERE id = ?`,
    ...[id, runId ?? null, kind, tx.actor.id, tx.actor.name, tx.now, body, JSON.stringify(data), taskId],
  );
  indexEvent(tx, rowid, body);
}

/** Which of a task's events to read. */
export interface EventFilter {
  runId?: string;
  kinds?: EventKind[];
}

const FILTERED_EVENTS_SQL = `FROM events WHERE task_id = :task AND (:run IS NULL OR run_id = :run)
  AND (:kinds IS NULL OR kind IN (SELECT value FROM json_each(:kinds)))`;

/** Returns one page of events in chronological order; page.offset counts back from the latest event. */
export function listEvents(tx: Tx, taskId: string, page: Page, filter: EventFilter = {}): TaskEvent[] {
  return tx.db.objects<TaskEvent>(
    `SELECT json_object('id', id, 'kind', kind, 'run_id', run_id, 'actor_id', actor_id, 'actor_name', actor_name,
       'body', body, 'data', json(data), 'created_at', created_at)
     ${FILTERED_EVENTS_SQL} ORDER BY created_at DESC, seq DESC LIMIT :limit OFFSET :offset`,
    { ...buildFilterParameters(taskId, filter), ...page },
  ).reverse();
}

export function countEvents(tx: Tx, taskId: string, filter: EventFilter = {}): number {
  return tx.db.value(`SELECT count(*) ${FILTERED_EVENTS_SQL}`, buildFilterParameters(taskId, filter))!;
}

function buildFilterParameters(task: string, { runId, kinds }: EventFilter): Record<string, string | null> {
  return { task, run: runId ?? null, kinds: kinds ? JSON.stringify(kinds) : null };
}
