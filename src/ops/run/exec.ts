import { createCommand } from "../../checks/command.ts";
import { buildCommandSpec } from "../../checks/command_request.ts";
import { computeExitCode, runCommands } from "../../services/execution/results.ts";
import { requireCheckout } from "../../services/run/checkouts.ts";
import { withLeasedRun } from "../../services/run/target.ts";
import { renderExecutionResults } from "../../views/executions.ts";
import { COMMAND_FIELDS } from "../fields/command.ts";
import { LEASED_RUN_TARGET } from "../fields/run.ts";
import { makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";
import { resolveRunTarget } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Run a command in a run and keep its output, without making it evidence",
  examples: [
    "istok run exec --task 12 -- npm run build",
    'istok run exec 3f9c2a1e --lease "$LEASE" --timeout 5m -- make migrate',
  ],
  effect: "execute",
  input: { ...LEASED_RUN_TARGET, ...COMMAND_FIELDS, argv: makeRequired(COMMAND_FIELDS.argv) },
  async run(input, context) {
    const { run, command } = await withLeasedRun(context, await resolveRunTarget(context, input), (_tx, run) => {
      requireCheckout(run);
      return { run, command: createCommand(buildCommandSpec(input.argv, input, run.checkout), false) };
    });
    return runCommands(context, run, [command]);
  },
  view: (results, style) => renderExecutionResults(results, style, "shown live"),
  exitCode: computeExitCode,
});
