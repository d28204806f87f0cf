import { citeCommand, createHint } from "../../base/hints.ts";
import { searchTasks } from "../../domain/task/matching.ts";
import { loadWithMergeStatus } from "../../services/submission/refresh_status.ts";
import { createTaskListView } from "../../views/tasks.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { buildTaskFilter, FILTER_FIELDS } from "../fields/task.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Search tasks and their history",
  details: "Each word may be anywhere in a task's text or history, and may be unfinished. `#8` finds task 8 first.",
  examples: ['istok task search "login redirect"', "istok task search timeout --state done"],
  effect: "read",
  input: {
    query: makeRequired(lineField("Words that must all occur", { positional: "QUERY" })),
    ...FILTER_FIELDS,
    ...PAGE,
  },
  async run(input, context) {
    const project = await context.resolveProject();
    return loadWithMergeStatus(
      context,
      project,
      (tx) => searchTasks(tx, project.id, input.query, buildTaskFilter(input), toPage(input)),
      ({ tasks }) => tasks,
    );
  },
  view: createTaskListView(createHint`No task has all those words. Try fewer, or see ${citeCommand("task list")}.`),
});
