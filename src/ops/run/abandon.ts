import { endRun } from "../../domain/run/lifecycle.ts";
import { checkRunRevision, getRunById, requireStale, type Run } from "../../domain/run/runs.ts";
import { saveRunDiff } from "../../services/diff/task_change.ts";
import { loadEvidence } from "../../services/evidence/checkout_state.ts";
import { createRunChangeView } from "../../views/runs.ts";
import { EXPECTED_REVISION } from "../fields/common.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { booleanField, longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "End anyone's run, leaving its task open",
  details: "Its commands are stopped, and it stays in the task's history.",
  examples: ['istok run abandon 3f9c2a1e --expected-revision 1 --reason "Trying another approach"'],
  effect: "destroy",
  role: "supervisor",
  input: {
    ...RUN_TARGET,
    expected_revision: makeRequired(EXPECTED_REVISION),
    reason: makeRequired(longTextField("Why, for the task's history")),
    if_stale: booleanField("Reject if its lease has not expired, as when its agent has come back"),
  },
  async run(input, context) {
    const targetRun = await findTargetRun(context, input);
    const requireAbandonable = (run: Run): Run => {
      checkRunRevision(run, input.expected_revision);
      if (input.if_stale) requireStale(run);
      return run;
    };
    // A call that will be rejected stores no diff.
    requireAbandonable(targetRun);
    const evidence = await loadEvidence(context, targetRun);
    await saveRunDiff(context, targetRun);
    return context.write((tx) => {
      const run = requireAbandonable(getRunById(tx, targetRun.id));
      return { run: endRun(tx, run, { status: "abandoned", summary: input.reason, evidence }) };
    });
  },
  view: createRunChangeView("Abandoned"),
});
