import { computeExitCode } from "../../services/execution/results.ts";
import { waitForRun } from "../../services/execution/wait.ts";
import { renderExecutionResults } from "../../views/executions.ts";
import { getMaxLogBytes, LOG_FIELDS, RUN_TARGET } from "../fields/run.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Wait for a run's commands to end, and show how they went",
  examples: ["istok run wait --task 12", "istok run wait 3f9c2a1e --follow"],
  effect: "read",
  frontEnds: ["cli", "mcp"],
  core: {
    description: "Wait for a running command.",
    arguments: { task_id: "Task number" },
  },
  input: { ...RUN_TARGET, ...LOG_FIELDS },
  async run(input, context) {
    const run = await findTargetRun(context, input);
    return waitForRun(context, run, {
      ...input,
      maxBytes: getMaxLogBytes(context.frontEnd),
      print: context.options.print,
    });
  },
  view: (results, style, { follow }) =>
    renderExecutionResults(results, style, follow && style.reader !== "model" ? "shown live" : "not shown"),
  exitCode: computeExitCode,
});
