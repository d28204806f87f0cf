import { requireLeasedRun } from "../../services/run/target.ts";
import { createRunChangeView } from "../../views/runs.ts";
import { LEASED_RUN_TARGET } from "../fields/run.ts";
import { defineOperation } from "../framework/operation.ts";
import { resolveRunTarget } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Renew a run's lease",
  examples: ["istok run heartbeat --task 12", 'istok run heartbeat 3f9c2a1e --lease "$LEASE"'],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  input: LEASED_RUN_TARGET,
  run: async (input, context) => ({ run: await requireLeasedRun(context, await resolveRunTarget(context, input)) }),
  view: createRunChangeView("Renewed"),
});
