import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { finishRun } from "../../services/run/finish_run.ts";
import { renderEvidence } from "../../views/evidence.ts";
import { joinLines } from "../../views/layout.ts";
import { createRunChangeView } from "../../views/runs.ts";
import { getOverrideReason, OVERRIDE_FIELDS } from "../fields/command.ts";
import { EXPECTED_REVISION } from "../fields/common.ts";
import { LEASED_RUN_TARGET } from "../fields/run.ts";
import { enumField, longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";
import { resolveRunTarget } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "End your run, leaving its task open",
  details: concatHints(
    "Success is judged on the validations that the run already has; nothing is run. ",
    createHint`${citeCommand("task done")} runs what is missing and completes the task too.`,
  ),
  examples: [
    'istok run finish 3f9c2a1e --lease "$LEASE" --expected-revision 1 --status failed --summary "The API has no such hook"',
  ],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  input: {
    ...LEASED_RUN_TARGET,
    expected_revision: makeRequired(EXPECTED_REVISION),
    status: makeRequired(enumField("How it ended", ["succeeded", "failed", "blocked", "cancelled"])),
    summary: makeRequired(longTextField("What was done")),
    ...OVERRIDE_FIELDS,
  },
  async run(input, context) {
    const override = getOverrideReason(input);
    if (context.frontEnd === "cli" && input.run_id && !input.lease_id) {
      throw new UsageError(
        createHint`${citeArgument("lease_id")} is required.`,
        createHint`${citeCommand("run show", { run_id: "RUN" })} prints it; or name your own run with ${
          citeArgument("task_id")
        }.`,
        { field: "lease_id" },
      );
    }
    return finishRun(context, await resolveRunTarget(context, input), { ...input, override });
  },
  view: ({ run, evidence }, style) =>
    joinLines(
      createRunChangeView("Finished")({ run }, style),
      evidence && renderEvidence(evidence, run.status, style),
      run.status === "succeeded" &&
        style.hint(
          createHint`The task stays open until ${
            citeCommand("task done", { task_id: run.task_number, note: "What changed" })
          }.`,
        ),
    ),
});
