import { scanFiles } from "../../services/runtime/scan_files.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { readHeadCommit } from "../../system/git/commits.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { findTargetRun } from "../framework/run_resolution.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Return a value that changes when a checkout's files or its HEAD commit change",
  input: RUN_TARGET,
  async run(input, context) {
    const { checkout } = input.run_id || input.task_id
      ? await findTargetRun(context, input)
      : await context.resolveProjectScope();
    if (!checkout || !statIfPresent(checkout)) return { version: "missing" };
    const [{ fingerprint }, head] = await Promise.all([scanFiles(context, checkout), readHeadCommit(checkout)]);
    return { version: `${checkout} ${head} ${fingerprint}` };
  },
});
