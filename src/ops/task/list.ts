import { citeCommand, createHint } from "../../base/hints.ts";
import { listTasks } from "../../domain/task/listing.ts";
import { MERGE_STATUSES, REVIEW_STATUSES } from "../../domain/task/tasks.ts";
import { loadWithMergeStatus, refreshMergeStatus } from "../../services/submission/refresh_status.ts";
import { createTaskListView } from "../../views/tasks.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { buildTaskFilter, FILTER_FIELDS } from "../fields/task.ts";
import { enumField, lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List tasks, open work first",
  examples: [
    "istok task list",
    "istok task list --state ready --state blocked --label auth",
    "istok task list --review pending",
  ],
  effect: "read",
  core: {
    description: "List tasks, open first.",
    arguments: { state: "Filter", label: "Filter", limit: "Max rows", offset: "Rows to skip" },
  },
  input: {
    ...FILTER_FIELDS,
    review: enumField("Only tasks with this review status; pending ones come riskiest first", REVIEW_STATUSES),
    merge_status: enumField("Only done tasks whose work has this status", MERGE_STATUSES),
    assignee: lineField("Only tasks that are assigned to this person, agent or machine"),
    ...PAGE,
  },
  async run(input, context) {
    const project = await context.resolveProject();
    const filter = {
      ...buildTaskFilter(input),
      review: input.review,
      mergeStatus: input.merge_status,
      assignee: input.assignee,
    };
    if (filter.mergeStatus) await refreshMergeStatus(context, project);
    return loadWithMergeStatus(
      context,
      project,
      (tx) => listTasks(tx, project.id, filter, toPage(input)),
      ({ tasks }) => tasks,
    );
  },
  view: createTaskListView(
    createHint`No tasks found. Add one with ${citeCommand("task create", { title: "What to do" })}.`,
  ),
});
