import { loadRunDiff } from "../../services/diff/run_diff.ts";
import { renderDiff } from "../../views/diff.ts";
import { TASK_ID } from "../fields/common.ts";
import { DIFF_FIELDS } from "../fields/run.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Print a task's change as a patch",
  details:
    "It covers the latest run and the attempts before it. It is live while the run is open, and is kept when the run ends. Secrets in it are masked.",
  examples: ["istok task diff 12", "istok task diff 12 --stat", "istok task diff 12 --path src"],
  effect: "read",
  isVerbatimInPipe: true,
  input: { task_id: TASK_ID, ...DIFF_FIELDS },
  async run(input, context) {
    return loadRunDiff(context, await findTargetRun(context, input), input, context.frontEnd === "mcp");
  },
  view: renderDiff,
});
