import { loadChangedFileLines } from "../../services/review/patches.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { makeRequired, textField } from "../framework/fields.ts";
import { findTargetRun } from "../framework/run_resolution.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the lines of a file that a run changed",
  input: { ...RUN_TARGET, path: makeRequired(textField("The file's path in the run's diff")) },
  async run(input, context) {
    return { lines: await loadChangedFileLines(context, await findTargetRun(context, input), input.path) };
  },
});
