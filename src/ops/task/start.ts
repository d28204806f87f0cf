import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { listTasks } from "../../domain/task/listing.ts";
import { renderClaim, renderReadyTasks } from "../../views/claim.ts";
import { CLAIM_FIELDS, OFFLINE } from "../fields/claim.ts";
import { EXPECTED_REVISION } from "../fields/common.ts";
import { TASK_FIELDS } from "../fields/task.ts";
import { booleanField, lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

const MAX_READY_TASKS_DISPLAYED = 10;

export default defineOperation({
  summary: "Begin or resume work, and get the task, its past, the rules and the code",
  details: concatHints(
    createHint`Name a task, describe a new one, or take the best ready one with ${citeArgument("next")} (${
      citeArgument("label")
    } narrows that choice). `,
    "With none of these it resumes your open run, or lists what is ready.",
  ),
  examples: [
    "istok task start 12",
    'istok task start --title "Fix the login redirect" --description-file issue.md',
    "istok task start --next",
    "istok task start 12 --worktree",
  ],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  core: {
    description: "Call before changing code. Claims a task; returns earlier attempts, rules and relevant code. " +
      "Give task_id, title or next; none resumes yours.",
    arguments: {
      task_id: "Task number",
      title: "For new work",
      description: "The problem",
      acceptance_criteria: "What must hold",
      next: "Take the best ready task",
      worktree: "Work in a new git worktree",
      dir: "Worktree path",
      full: "Resend everything",
    },
    alwaysLoad: true,
  },
  input: {
    task_id: lineField("The task's number or ID", { positional: "N", aliases: ["task"] }),
    next: booleanField("Take the best ready task"),
    worktree: booleanField("Work in the task's own git worktree and branch, which are created if needed"),
    full: booleanField("When resuming, repeat what you were already sent"),
    ...TASK_FIELDS,
    ...CLAIM_FIELDS,
    offline: OFFLINE,
    expected_revision: EXPECTED_REVISION,
  },
  async run(input, context) {
    const { task_id, title, next, label } = input;
    const [newTaskField] = Object.keys(TASK_FIELDS).filter((key) => key in input && !(next && key === "label"));
    if ([task_id, title, next].filter(Boolean).length > 1 || (newTaskField && !title)) {
      const hint = createHint`Use ${citeCommand("task start", { task_id: 12 })}, ${
        citeCommand("task start", { next: true })
      } or ${citeCommand("task start", { title: "What to do" })}.`;
      throw new UsageError(
        "Give just one of: a task's number, next, or a new task's title with its other fields.",
        hint,
      );
    }
    if (input.worktree && !(task_id || title || next)) {
      throw new UsageError(
        "worktree requires a task's number, next or a title.",
        createHint`Use ${citeCommand("task start", { task_id: 12, worktree: true })}.`,
      );
    }
    const { startExistingTask, startNewTask, startNextTask, resumeOwnRun } = await import(
      "../../services/task/start_task.ts"
    );
    const projectCheckout = await context.resolveCheckout();
    const scope = {
      ...projectCheckout,
      callerCheckouts: await context.resolveCallerCheckouts(projectCheckout.project.id),
    };
    if (task_id) return startExistingTask(context, scope, task_id, input);
    if (title) return startNewTask(context, scope, title, input);
    if (next) return startNextTask(context, scope, label, input);
    const ownClaim = await resumeOwnRun(context, projectCheckout, input);
    if (ownClaim) return ownClaim;
    const { tasks, total } = await context.read((tx) =>
      listTasks(tx, projectCheckout.project.id, { states: ["ready"] }, { limit: MAX_READY_TASKS_DISPLAYED, offset: 0 })
    );
    return { task: null, run: null, resumed: false, ready: tasks, total };
  },
  view: (result, style) =>
    result.run
      ? renderClaim(result, style)
      : `You have no open run. ${renderReadyTasks(result.ready, result.total, style)}`,
});
