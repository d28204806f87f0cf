import { reopenTask } from "../../domain/task/transitions.ts";
import { changeTask } from "../../services/task/change_task.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_TARGET } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Reopen a done or cancelled task",
  examples: ['istok task reopen 12 --reason "Still fails in Safari"'],
  effect: "write",
  input: { ...TASK_TARGET, reason: REASON },
  run: async (input, context) =>
    changeTask(context, await context.resolveProject(), input, (tx, task) => reopenTask(tx, task, input.reason)),
  view: createTaskChangeView("Reopened"),
});
