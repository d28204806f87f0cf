import { loadRunDiff } from "../../services/diff/run_diff.ts";
import { renderDiff } from "../../views/diff.ts";
import { DIFF_FIELDS, RUN_TARGET } from "../fields/run.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Print the task's change as one of its runs left it",
  details: "It includes what earlier attempts changed, and is live while the run is open. Secrets in it are masked.",
  examples: ["istok run diff 3f9c2a1e", "istok run diff --task 12 --stat"],
  effect: "read",
  isVerbatimInPipe: true,
  input: { ...RUN_TARGET, ...DIFF_FIELDS },
  async run(input, context) {
    return loadRunDiff(context, await findTargetRun(context, input), input, context.frontEnd === "mcp");
  },
  view: renderDiff,
});
