import { citeArgument, citeCommand, createHint, type Hint, type HintText } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { KIB } from "../base/limits.ts";
import { formatDuration } from "../base/time.ts";
import { shortenExcerpt } from "../checks/results/excerpt.ts";
import { OUTPUT_TAIL_BYTES } from "../checks/run_command.ts";
import type { Validation } from "../domain/evidence/validations.ts";
import type { Execution } from "../domain/run/executions.ts";
import type { ExecutionResults } from "../services/execution/results.ts";
import { getByteLength, truncateToLine } from "../text/format.ts";
import { indentLines, joinDetails, joinLines } from "./layout.ts";
import type { Style } from "./style.ts";

const MAX_OUTPUT_BYTES = 8 * KIB;
/** The number of trailing output lines that a model gets for a passing check. */
const PASSING_LINES = 3;

/** Formats `status` in color, with an icon in a terminal. */
export function formatStatus(status: string, style: Style): string {
  const [tone, icon] = /^(passed|succeeded)$/.test(status)
    ? ["good", "✓"] as const
    : /^(failed|timed_out|not_started)$/.test(status)
    ? ["bad", "✗"] as const
    : ["warning", "•"] as const;
  return style.colorize(tone, `${style.reader === "terminal" ? `${icon} ` : ""}${status.replace("_", " ")}`);
}

/** Renders command output, indented under its execution line. */
export function renderOutput(text: string, style: Style): string {
  const output = text.replace(/^\n+/, "");
  return output && style.reader === "terminal"
    ? output.replace(/^/gm, style.colorize("quiet", "  │ "))
    : indentLines(output);
}

/** For a model, reduces `text` to its most relevant `bytes` (seldom the first), and cites `logCommand` for the rest. */
export function truncateOutput(text: string, bytes: number, logCommand: Hint, style: Style): string {
  if (style.reader !== "model" || getByteLength(text) <= bytes) return text;
  return joinLines(shortenExcerpt(text, bytes), `[The full output: ${style.hint(logCommand)}]`);
}

/** Formats `execution` as `failed: npm test (exit code 1 · 2.4s · 8d41b7c0)`. */
export function formatExecutionLine(execution: Execution, validation: Validation | undefined, style: Style): string {
  const { id, command, check_name, status, exit_code, duration_ms } = execution;
  const details = joinDetails(
    validation ? truncateToLine(validation.summary, 400) : status === "failed" && `exit code ${exit_code}`,
    validation?.dismissed_reason && "dismissed",
    duration_ms !== null && `${formatDuration(duration_ms)}${status === "running" ? " so far" : ""}`,
    check_name && style.reader !== "terminal" && `check ${truncateToLine(check_name, 60)}`,
    `execution ${getShortId(id)}`,
  );
  return `${formatStatus(validation?.status ?? status, style)}: ${truncateToLine(command, 300)} ${
    style.colorize("quiet", `(${details})`)
  }`;
}

/** Renders execution results. `output` says whether the output was already streamed to the terminal. */
export function renderExecutionResults(
  { run, executions, validations, pending }: ExecutionResults,
  style: Style,
  output: "shown live" | "not shown",
): string {
  const task = run.task_number;
  const parts = executions.map((execution) => {
    const validation = validations.find(({ execution_id }) => execution_id === execution.id);
    const wasStreamed = style.reader === "terminal" && output === "shown live" && execution.status !== "not_started";
    const isAbbreviated = style.reader === "model" && validation?.status === "passed";
    const text = isAbbreviated
      ? execution.output_tail.split("\n").slice(-PASSING_LINES).join("\n")
      : execution.output_tail;
    const logCommand = citeCommand("run log", { task_id: task, execution: getShortId(execution.id) });
    return joinLines(
      formatExecutionLine(execution, validation, style),
      !wasStreamed &&
        renderOutput(truncateOutput(text, MAX_OUTPUT_BYTES / executions.length, logCommand, style), style),
    );
  });
  const nextStepHint = pending
    ? createHint`Still running. Wait for it with ${citeCommand("run wait", { task_id: task })}.`
    : formatExecutionHint({ run, executions, validations });
  return joinLines(
    ...parts,
    style.colorize("quiet", `Checkout: ${run.checkout}`),
    nextStepHint && style.hint(nextStepHint),
  );
}

function formatExecutionHint({ run, executions, validations }: Omit<ExecutionResults, "pending">): HintText | false {
  const formatFullOutputHint = (execution: Execution): HintText =>
    createHint`The full output: ${
      citeCommand("run log", { task_id: run.task_number, execution: getShortId(execution.id) })
    }.`;
  if (executions.some(({ status, command }) => status === "not_started" && /^'[^']* /.test(command))) {
    return createHint`Give the program and each argument separately, or add ${citeArgument("shell")}.`;
  }
  const checks = executions.filter(({ validates }) => validates);
  if (checks.length === 0 || run.status !== "running") {
    const truncatedExecution = executions.findLast(({ output_bytes }) => output_bytes > OUTPUT_TAIL_BYTES);
    return !!truncatedExecution && formatFullOutputHint(truncatedExecution);
  }
  const passed = validations.filter(({ status }) => status === "passed").map(({ execution_id }) => execution_id);
  const failedCheck = checks.find(({ id }) => !passed.includes(id));
  return failedCheck
    ? createHint`Fix it and validate again. ${formatFullOutputHint(failedCheck)}`
    : createHint`When the work is complete: ${
      citeCommand("task done", { task_id: run.task_number, note: "What changed" })
    }.`;
}
