import { loadRunCallers } from "../../services/review/callers.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { findTargetRun } from "../framework/run_resolution.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the definitions that a run changed, and their call sites",
  input: RUN_TARGET,
  async run(input, context) {
    return loadRunCallers(context, await findTargetRun(context, input), await context.resolveQueryScope());
  },
});
