import { takeTriggeredRules } from "../../services/context/triggered_rules.ts";
import { computeExitCode } from "../../services/execution/results.ts";
import { validateRun } from "../../services/execution/validate.ts";
import { detectOverlaps } from "../../services/worktree/overlaps.ts";
import { renderExecutionResults } from "../../views/executions.ts";
import { joinLines } from "../../views/layout.ts";
import { renderOverlaps } from "../../views/review.ts";
import { renderNewRules } from "../../views/snapshot.ts";
import { COMMAND_FIELDS } from "../fields/command.ts";
import { LEASED_RUN_TARGET } from "../fields/run.ts";
import { defineOperation } from "../framework/operation.ts";
import { resolveRunTarget } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Run a check and record its result as evidence",
  details:
    "With no command it runs the project's required checks, or if there are none, the run's latest validation again. " +
    "The result holds until a file changes.",
  examples: [
    "istok run validate --task 12",
    "istok run validate --task 12 -- go test ./...",
    "istok run validate --task 12 --shell -- 'npm run build && npm test'",
  ],
  effect: "execute",
  core: {
    description: "Run tests as evidence. Without argv: the required checks.",
    arguments: {
      task_id: "Task number",
      argv: 'As in ["npm","test"]',
      shell: "Run as a bash script",
      cwd: "Relative to the root",
      dir: "Worktree path",
    },
  },
  input: { ...LEASED_RUN_TARGET, ...COMMAND_FIELDS },
  async run(input, context) {
    const results = await validateRun(context, await resolveRunTarget(context, input), input);
    return {
      ...results,
      overlaps: await detectOverlaps(context, results.run.task_id),
      ...await takeTriggeredRules(context, results.run),
    };
  },
  view: (results, style) =>
    joinLines(
      renderNewRules(results, style),
      renderExecutionResults(results, style, "shown live"),
      renderOverlaps(results.overlaps, style),
    ),
  exitCode: computeExitCode,
});
