import { moveRun, recoverRun } from "../../domain/run/leases.ts";
import { checkRunRevision, getRunById } from "../../domain/run/runs.ts";
import { joinLines } from "../../views/layout.ts";
import { createRunChangeView } from "../../views/runs.ts";
import { EXPECTED_REVISION } from "../fields/common.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { booleanField, longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Get a new lease for your own run",
  details: "The old lease stops working.",
  examples: ['istok run recover 3f9c2a1e --reason "Lost the lease" --force'],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  input: {
    ...RUN_TARGET,
    reason: makeRequired(longTextField("Why, for the task's history")),
    force: booleanField("Replace the lease even though it is live"),
    expected_revision: EXPECTED_REVISION,
  },
  async run(input, context) {
    const { id, project_id } = await findTargetRun(context, input);
    const callerCheckouts = await context.resolveCallerCheckouts(project_id);
    return context.write((tx) => {
      const run = getRunById(tx, id);
      checkRunRevision(run, input.expected_revision);
      return { run: moveRun(tx, recoverRun(tx, run, input.reason, input.force ?? false), callerCheckouts) };
    });
  },
  view: ({ run }, style) => joinLines(createRunChangeView("Recovered")({ run }, style), `Lease: ${run.lease_id}`),
});
