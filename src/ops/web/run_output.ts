import { MIB } from "../../base/limits.ts";
import { findExecution } from "../../domain/run/executions.ts";
import { findRun } from "../../domain/run/runs.ts";
import { isLogRemoved } from "../../services/run/read_output.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { readLog } from "../../system/process/log.ts";
import { toStyledText } from "../../system/process/plain_text.ts";
import { getByteLength } from "../../text/format.ts";
import { integerField, lineField, makeRequired } from "../framework/fields.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Read the next part of a command's log, with its colours",
  input: {
    run_id: makeRequired(lineField("The run's ID")),
    execution: lineField("The command's ID; the default is the latest"),
    from_byte: integerField("The `next_byte` of the last response"),
  },
  async run(input, context) {
    // Read the status before the log: an execution that has ended has written its full log.
    const execution = await context.read((tx) => findExecution(tx, findRun(tx, input.run_id), input.execution));
    const running = execution.status === "running";
    const path = context.paths.getLogPath(execution.run_id, execution.id);
    const { text, nextByte, truncated } = readLog(path, { fromByte: input.from_byte, maxBytes: MIB });
    // If the log was removed or never created, `output_tail` contains its end or the reason.
    const output = running || statIfPresent(path)?.size ? text : execution.output_tail;
    // The last line of a running command can still be redrawn, so the next request reads it again.
    const openLine = running && !truncated ? output.slice(output.lastIndexOf("\n") + 1) : "";
    return {
      text: toStyledText(output.slice(0, output.length - openLine.length)),
      open_line: toStyledText(openLine) || undefined,
      next_byte: nextByte - getByteLength(openLine),
      more: truncated,
      running,
      removed: isLogRemoved(context, execution) || undefined,
    };
  },
});
