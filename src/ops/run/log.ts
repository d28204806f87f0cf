import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { findExecution, getExecutionById } from "../../domain/run/executions.ts";
import { isLogRemoved, readOutput, waitForExecution } from "../../services/run/read_output.ts";
import { formatExecutionLine } from "../../views/executions.ts";
import { joinLines } from "../../views/layout.ts";
import { getMaxLogBytes, LOG_FIELDS, RUN_TARGET } from "../fields/run.ts";
import { integerField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "Print the output of a run's command",
  details: "A very long log keeps its beginning and its end. Secrets in it are masked.",
  examples: [
    "istok run log --task 12 --tail 40",
    "istok run log 3f9c2a1e --grep 'FAIL|panic'",
    "istok run log --task 12 --follow",
  ],
  effect: "read",
  core: {
    description: "Read a command's output.",
    arguments: {
      task_id: "Task number",
      execution: "ID; default: latest",
      tail: "Last N lines",
      grep: "Regex for lines",
      from_byte: "Byte offset",
    },
  },
  input: { ...RUN_TARGET, ...LOG_FIELDS, from_byte: integerField("Byte offset at which to start, from 0") },
  async run(input, context) {
    const run = await findTargetRun(context, input);
    const { id } = await context.read((tx) => findExecution(tx, run, input.execution));
    const maxBytes = getMaxLogBytes(context.frontEnd);
    if (input.follow) await waitForExecution(context, id, { ...input, maxBytes, print: context.options.print });
    const execution = await context.read((tx) => getExecutionById(tx, id));
    const { grep, from_byte: fromByte } = input;
    const tail = input.tail ?? (grep || fromByte !== undefined ? undefined : Infinity);
    const { text, nextByte, truncated } = readOutput(context, execution, { tail, grep, fromByte, maxBytes });
    // With `tail`, the omitted part is at the start of the log.
    const rest_from_byte = !truncated ? null : tail === undefined ? nextByte : 0;
    const log_removed = isLogRemoved(context, execution);
    return {
      text,
      rest_from_byte,
      log_removed,
      task_number: run.task_number,
      execution: { ...execution, output_tail: "" },
    };
  },
  view({ text, rest_from_byte, log_removed, task_number, execution }, style, { follow, grep }) {
    if (follow && style.reader !== "model") return "";
    const logArguments = { task_id: task_number, execution: getShortId(execution.id) };
    if (log_removed && !text) return style.hint("Its output is not on this machine.");
    return joinLines(
      style.reader === "model" && formatExecutionLine(execution, undefined, style),
      text.trimEnd() || style.hint(grep ? "No line matches." : "It printed nothing."),
      log_removed && style.hint("This is only the end of the output: its log is no longer on this machine."),
      rest_from_byte !== null &&
        style.hint(
          createHint`There is more: ${citeCommand("run log", { ...logArguments, from_byte: rest_from_byte })}${
            grep
              ? createHint` with the same ${citeArgument("grep")}`
              : createHint`, or search it with ${citeArgument("grep")}`
          }.`,
        ),
    );
  },
});
