import { editTask } from "../../../domain/task/editing.ts";
import { findTask } from "../../../domain/task/tasks.ts";
import { changeTask } from "../../../services/task/change_task.ts";
import { createTaskChangeView } from "../../../views/tasks.ts";
import { TASK_TARGET } from "../../fields/task.ts";
import { lineField, makeRequired } from "../../framework/fields.ts";
import { defineOperation } from "../../framework/operation.ts";

export default defineOperation({
  summary: "Make a task wait for another",
  examples: ["istok task dependency add 12 --blocker 9"],
  effect: "write",
  input: { ...TASK_TARGET, blocker: makeRequired(lineField("The task that must be finished first")) },
  run: async (input, context) =>
    changeTask(
      context,
      await context.resolveProject(),
      input,
      (tx, task) => editTask(tx, task, { blockers: [findTask(tx, task.project_id, input.blocker)] }),
    ),
  view: createTaskChangeView("Added a blocker to"),
});
