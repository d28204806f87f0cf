import { withErrorField } from "../../base/errors.ts";
import { generateId } from "../../base/ids.ts";
import type { SqlValue } from "../../store/database.ts";
import type { Tx } from "../../store/store.ts";
import { type EventData, type FieldValue, type NewEvent, recordEvent } from "./events.ts";
import { addDependency, assertNoParentCycle } from "./relations.ts";
import { indexTask } from "./search.ts";
import { refreshDependents, refreshState } from "./state.ts";
import { findTask, getTaskById, type Task } from "./tasks.ts";

export const DEFAULT_PRIORITY = 2;

/** The editable fields of a task. An omitted field keeps its value. */
export interface TaskEdit {
  title?: string;
  description?: string;
  acceptance_criteria?: string;
  notes?: string;
  priority?: number;
  labels?: string[];
  assignee?: string | null;
  parent?: Task | null;
  /** Blockers to add to the task's existing blockers. */
  blockers?: Task[];
}

export function getNextTaskNumber(tx: Tx, projectId: string): number {
  return tx.db.value("SELECT coalesce(max(number), 0) + 1 FROM tasks WHERE project_id = ?", projectId)!;
}

export function createTask(tx: Tx, projectId: string, edit: TaskEdit & { title: string }): Task {
  const { title, description = "", acceptance_criteria = "", notes = "", labels = [] } = edit;
  const text = { title, description, acceptance_criteria, notes };
  const id = generateId();
  const seq = tx.db.insert("tasks", {
    id,
    project_id: projectId,
    number: getNextTaskNumber(tx, projectId),
    ...text,
    priority: edit.priority ?? DEFAULT_PRIORITY,
    labels: JSON.stringify(labels),
    assignee: edit.assignee ?? null,
    parent_id: edit.parent?.id ?? null,
    created_by: tx.actor.name,
    created_at: tx.now,
    updated_at: tx.now,
  });
  indexTask(tx, seq, { ...text, labels });
  recordEvent(tx, id, { kind: "created" });
  const task = getTaskById(tx, id);
  if (!edit.blockers?.length) return task;
  for (const blocker of edit.blockers) addDependency(tx, task, blocker);
  return getTaskById(tx, id);
}

/** Applies an edit and records the previous values in an `updated` event, with the reason and run in `event`. */
export function editTask(
  tx: Tx,
  task: Task,
  { parent, blockers = [], ...fields }: TaskEdit,
  event: Pick<NewEvent, "body" | "runId"> = {},
): Task {
  if (parent) withErrorField("parent", () => assertNoParentCycle(tx, task, parent));
  const requested: Partial<Task> = { ...fields, parent: parent && parent.number };
  const changes: EventData["changes"] = {};
  const columns: Record<string, SqlValue> = {};
  for (const [field, to] of Object.entries(requested) as [keyof Task, FieldValue | undefined][]) {
    const from = task[field] as FieldValue;
    if (to === undefined || JSON.stringify(to) === JSON.stringify(from)) continue;
    changes[field] = { from, to };
    if (field === "parent") columns.parent_id = parent?.id ?? null;
    else columns[field] = Array.isArray(to) ? JSON.stringify(to) : to;
  }
  const hasFieldChanges = Object.keys(changes).length > 0;
  if (hasFieldChanges) recordEvent(tx, task.id, { kind: "updated", ...event, data: { changes } });
  const hasNewBlockers = blockers.filter((blocker) => addDependency(tx, task, blocker)).length > 0;
  if (!hasFieldChanges && !hasNewBlockers) return task;
  const revised = reviseTask(tx, task, columns);
  indexTask(tx, tx.db.value("SELECT seq FROM tasks WHERE id = ?", task.id)!, revised);
  return revised;
}

/** Stores changed columns as the task's next revision. */
export function reviseTask(tx: Tx, task: Task, columns: Record<string, SqlValue> = {}): Task {
  tx.db.update("tasks", task.id, { ...columns, revision: task.revision + 1, updated_at: tx.now });
  refreshState(tx, task.id);
  if ("outcome" in columns || "deleted_at" in columns) refreshDependents(tx, task.id);
  return getTaskById(tx, task.id);
}

/** The values to write to a task. `parent` and `blocked_by` are task numbers or IDs. */
export interface TaskEditRequest
  extends Pick<TaskEdit, "title" | "description" | "acceptance_criteria" | "notes" | "priority"> {
  label?: string[];
  assignee?: string;
  parent?: string;
  blocked_by?: string[];
}

export function buildTaskEdit(tx: Tx, projectId: string, request: TaskEditRequest): TaskEdit {
  const { title, description, acceptance_criteria, notes, priority, label, parent, blocked_by } = request;
  return {
    ...{ title, description, acceptance_criteria, notes, priority },
    labels: label,
    assignee: request.assignee,
    parent: parent === undefined ? undefined : withErrorField("parent", () => findTask(tx, projectId, parent)),
    blockers: blocked_by?.map((reference) => withErrorField("blocked_by", () => findTask(tx, projectId, reference))),
  };
}
