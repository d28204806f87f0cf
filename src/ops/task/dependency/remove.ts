import { reviseTask } from "../../../domain/task/editing.ts";
import { removeDependency } from "../../../domain/task/relations.ts";
import { findAnyTask } from "../../../domain/task/tasks.ts";
import { changeTask } from "../../../services/task/change_task.ts";
import { createTaskChangeView } from "../../../views/tasks.ts";
import { TASK_TARGET } from "../../fields/task.ts";
import { lineField, makeRequired } from "../../framework/fields.ts";
import { defineOperation } from "../../framework/operation.ts";

export default defineOperation({
  summary: "Stop a task from waiting for another",
  examples: ["istok task dependency remove 12 --blocker 9"],
  effect: "write",
  input: { ...TASK_TARGET, blocker: makeRequired(lineField("The task that it waits for")) },
  run: async (input, context) =>
    changeTask(context, await context.resolveProject(), input, (tx, task) => {
      removeDependency(tx, task, findAnyTask(tx, task.project_id, input.blocker));
      return reviseTask(tx, task);
    }),
  view: createTaskChangeView("Removed a blocker from"),
});
