import { findOpenRun } from "../../domain/run/runs.ts";
import { takeTriggeredRules } from "../../services/context/triggered_rules.ts";
import { addToHistory } from "../../services/task/history.ts";
import { detectOverlaps } from "../../services/worktree/overlaps.ts";
import { joinLines } from "../../views/layout.ts";
import { renderOverlaps } from "../../views/review.ts";
import { renderNewRules } from "../../views/snapshot.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { TASK_TARGET } from "../fields/task.ts";
import { longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Record progress on a task, renewing your lease",
  examples: ['istok task progress 12 --body "Found it: the query string is dropped in redirect.ts"'],
  effect: "write",
  core: {
    description: "Record a finding or next step for later sessions.",
    arguments: { task_id: "Task number", body: "Markdown" },
  },
  input: { ...TASK_TARGET, body: makeRequired(longTextField("What was found or done, in Markdown")) },
  async run(input, context) {
    const project = await context.resolveProject();
    const { task } = await addToHistory(
      context,
      project,
      await context.resolveCallerCheckouts(project.id),
      input,
      "progress",
    );
    const run = await context.read((tx) => findOpenRun(tx, task.id));
    return { task, overlaps: await detectOverlaps(context, task.id), ...await takeTriggeredRules(context, run) };
  },
  view: (result, style) =>
    joinLines(
      createTaskChangeView("Recorded progress on")(result, style),
      renderOverlaps(result.overlaps, style),
      renderNewRules(result, style),
    ),
});
