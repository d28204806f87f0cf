import { loadReviewPatches } from "../../services/review/patches.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { findTargetRun } from "../framework/run_resolution.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the patch of each file in a run's diff",
  input: RUN_TARGET,
  async run(input, context) {
    const run = await findTargetRun(context, input);
    return { run_id: run.id, status: run.status, files: await loadReviewPatches(context, run) };
  },
});
