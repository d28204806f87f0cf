import { renderEvidence } from "../../views/evidence.ts";
import { renderExecutionResults } from "../../views/executions.ts";
import { joinLines } from "../../views/layout.ts";
import { formatMergeStep, formatWorkStatus, renderOverlaps } from "../../views/review.ts";
import { formatTaskName } from "../../views/tasks.ts";
import { getOverrideReason, JUSTIFICATION, OVERRIDE_FIELDS } from "../fields/command.ts";
import { TASK_TARGET } from "../fields/task.ts";
import { listField, longTextField, makeRequired, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Prove a task and complete it",
  details:
    "It first runs what is missing: required checks without a fresh pass, commands that last failed, or else the " +
    "latest stale one. It is rejected unless they pass on the files as they are. Then it runs the new and changed " +
    "tests without the source change, and rejects no change, weakened tests, and new tests that pass anyway.",
  examples: [
    'istok task done 12 --note "The redirect keeps its query string"',
    'istok task done 12 --note "Split the parser" --justification "A refactoring: behavior must not change"',
    'istok task done 13 --note "Reworded the guide" --allow-unvalidated --override-reason "Prose only"',
  ],
  effect: "execute",
  core: {
    description: "Finish a task. Runs the checks; they must pass, and new tests must fail without the change.",
    arguments: {
      task_id: "Task number",
      note: "What changed, and why",
      criterion: "INDEX=test or check name, for each acceptance criterion",
      justification: "Only if a rejection allows it",
      allow_unvalidated: "Finish without proof",
      override_reason: "Why there is no proof",
      dir: "Worktree path",
    },
    alwaysLoad: true,
  },
  input: {
    ...TASK_TARGET,
    note: makeRequired(longTextField("What changed, and why", { aliases: ["summary"] })),
    criterion: listField(textField("INDEX=TEST_OR_CHECK: what verifies the acceptance criterion at INDEX, from 1")),
    justification: JUSTIFICATION,
    ...OVERRIDE_FIELDS,
  },
  async run(input, context) {
    const override = getOverrideReason(input);
    const { project, checkout } = await context.resolveCheckout();
    return (await import("../../services/task/complete_task.ts")).validateAndCompleteTask(context, {
      projectId: project.id,
      checkout,
      callerCheckouts: await context.resolveCallerCheckouts(project.id),
      taskReference: input.task_id,
      expectedRevision: input.expected_revision,
      note: input.note,
      criteria: input.criterion,
      override,
      justification: input.justification,
    });
  },
  view: ({ task, evidence, ...results }, style) =>
    evidence
      ? joinLines(
        `${style.colorize("good", "Done:")} ${formatTaskName(task, style)}`,
        renderEvidence(evidence, "succeeded", style),
        formatWorkStatus(task, style) && `Work: ${formatWorkStatus(task, style)}`,
        renderOverlaps(results.overlaps, style),
        formatMergeStep(task, style),
      )
      : joinLines(
        `Task ${task.number} is not done yet: its checks are still running.`,
        renderExecutionResults(results, style, "not shown"),
      ),
});
