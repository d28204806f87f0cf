import { citeCommand, createHint } from "../../base/hints.ts";
import { deleteTask } from "../../domain/task/transitions.ts";
import { changeTask } from "../../services/task/change_task.ts";
import { joinLines } from "../../views/layout.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_TARGET } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Hide a task, keeping its history",
  examples: ['istok task delete 12 --reason "Duplicate of 9"'],
  effect: "destroy",
  role: "admin",
  input: { ...TASK_TARGET, reason: REASON },
  run: async (input, context) =>
    changeTask(context, await context.resolveProject(), input, (tx, task) => deleteTask(tx, task, input.reason)),
  view: ({ task }, style) =>
    joinLines(
      createTaskChangeView("Deleted")({ task }, style),
      style.hint(createHint`Undo with ${citeCommand("task restore", { task_id: task.number })}.`),
    ),
});
