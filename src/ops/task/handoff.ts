import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { recordHandoff } from "../../services/task/record_handoff.ts";
import { joinLines } from "../../views/layout.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { TASK_TARGET } from "../fields/task.ts";
import { booleanField, longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Leave a note for whoever continues a task",
  details: "The next `task start` returns it, with the files that changed and how the checks went.",
  examples: ['istok task handoff 12 --note "The fix is in; the Safari test still fails on the cookie" --release'],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  core: {
    description: "Call when you stop early, for the next agent.",
    arguments: { task_id: "Task number", note: "State, attempts, next step", release: "Set unless you will go on" },
  },
  input: {
    ...TASK_TARGET,
    note: makeRequired(longTextField("Where things stand, what was tried and what to do next")),
    release: booleanField("End your run, so that anyone can take the task at once"),
  },
  async run(input, context) {
    const project = await context.resolveProject();
    return recordHandoff(context, project, await context.resolveCallerCheckouts(project.id), input);
  },
  view: ({ task, run }, style) =>
    joinLines(
      createTaskChangeView("Handed off")({ task }, style),
      run?.status === "running" &&
        style.hint(
          createHint`You still hold the task. To let others take it now, repeat this with ${citeArgument("release")}.`,
        ),
      task.state === "ready" &&
        style.hint(createHint`Anyone can go on with ${citeCommand("task start", { task_id: task.number })}.`),
    ),
});
