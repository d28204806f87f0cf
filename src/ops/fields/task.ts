import type { TaskFilter } from "../../domain/task/listing.ts";
import { TASK_STATES } from "../../domain/task/tasks.ts";
import { enumField, lineField, listField, longTextField } from "../framework/fields.ts";
import type { InputOf } from "../framework/operation.ts";
import { EXPECTED_REVISION, LABELS, PRIORITY, TASK_ID } from "./common.ts";

/** The fields that `task create`, `task start` and `task update` write. */
export const TASK_FIELDS = {
  title: lineField("What needs doing, in one line"),
  description: longTextField("The problem and what is known, in Markdown"),
  acceptance_criteria: longTextField("What must hold when it is done"),
  notes: longTextField("Anything else worth keeping"),
  priority: PRIORITY,
  label: LABELS,
  assignee: lineField("The person, agent or machine that is to do it"),
  parent: lineField("The task that this is part of"),
  blocked_by: listField(lineField("A task that must be finished first", { aliases: ["depends_on"] }), { commas: true }),
};

/** The fields that identify the task to change. */
export const TASK_TARGET = { task_id: TASK_ID, expected_revision: EXPECTED_REVISION };

export const TASK_IDS = listField(
  lineField("The tasks' numbers or IDs", { positional: "N", aliases: ["task", "task_ids"] }),
  { commas: true },
);

export const DIFF_ID = lineField("Reject unless the task's diff_id, which identifies its work, is still this");

export const REASON = longTextField("Why, for the task's history");

export const FILTER_FIELDS = {
  state: listField(
    enumField("Only tasks in this state", [...TASK_STATES, "deleted"], { aliases: ["states", "status"] }),
  ),
  label: { ...LABELS, description: "Only tasks with this label" },
};

export function buildTaskFilter({ state, label }: Partial<InputOf<typeof FILTER_FIELDS>>): TaskFilter {
  return { states: state, labels: label };
}
