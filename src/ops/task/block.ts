import { citeCommand, createHint } from "../../base/hints.ts";
import { blockTask } from "../../domain/task/transitions.ts";
import { changeTask } from "../../services/task/change_task.ts";
import { joinLines } from "../../views/layout.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_TARGET } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Mark a task as blocked, so that it cannot be claimed or completed",
  details: createHint`To wait for another task, use ${citeCommand("task dependency add")} instead.`,
  examples: ['istok task block 12 --reason "Needs the staging credentials"'],
  effect: "write",
  core: {
    description: "Mark a task as waiting for someone.",
    arguments: { task_id: "Task number", reason: "What it waits for" },
  },
  input: { ...TASK_TARGET, reason: { ...REASON, description: "What it waits for" } },
  run: async (input, context) =>
    changeTask(
      context,
      await context.resolveProject(),
      input,
      (tx, task) => blockTask(tx, task, input.reason ?? "No reason was given."),
    ),
  view: ({ task }, style) =>
    joinLines(
      createTaskChangeView("Blocked")({ task }, style),
      task.holder &&
        style.hint(
          createHint`To stop work on it: ${
            citeCommand("task handoff", { task_id: task.number, note: "Where things stand", release: true })
          }.`,
        ),
      style.hint(createHint`Once it can go on: ${citeCommand("task unblock", { task_id: task.number })}.`),
    ),
});
