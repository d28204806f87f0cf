import { unblockTask } from "../../domain/task/transitions.ts";
import { changeTask } from "../../services/task/change_task.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_TARGET } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Lift a task's block",
  examples: ['istok task unblock 12 --reason "The credentials arrived"'],
  effect: "write",
  input: { ...TASK_TARGET, reason: REASON },
  run: async (input, context) =>
    changeTask(context, await context.resolveProject(), input, (tx, task) => unblockTask(tx, task, input.reason)),
  view: createTaskChangeView("Unblocked"),
});
