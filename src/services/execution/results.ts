import { getCurrentTime } from "../../base/clock.ts";
import type { Command } from "../../checks/command.ts";
import { readOutputTail } from "../../checks/results/excerpt.ts";
import { OUTPUT_TAIL_BYTES } from "../../checks/run_command.ts";
import { listValidations, type Validation } from "../../domain/evidence/validations.ts";
import { type Execution, getExecutionById } from "../../domain/run/executions.ts";
import { getRunById, type Run } from "../../domain/run/runs.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { hasEqualContent, type Inputs } from "../../system/scan/inputs.ts";
import type { Batch } from "../runtime/batch_registry.ts";
import { scanCheckInputs } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { findOpenBatch, startBatch } from "./batches.ts";

/** The final or in-progress results of a set of commands in a run. */
export interface ExecutionResults {
  run: Run;
  executions: Execution[];
  validations: Validation[];
  /** True if a command is still running. */
  pending: boolean;
}

/** Runs commands, or waits for an open batch of the same commands, so that a retry never starts a duplicate. */
export async function runCommands(context: ServiceContext, run: Run, commands: Command[]): Promise<ExecutionResults> {
  return (await runBatch(context, run, commands)).results;
}

export interface BatchResults {
  results: ExecutionResults;
  /** The inputs of the checkout after the last command, if they were scanned. */
  inputs?: Inputs;
}

/** Like runCommands, for a caller that passes scans on. Both `inputs` and those returned are current, if defined. */
export async function runBatch(
  context: ServiceContext,
  run: Run,
  commands: Command[],
  inputs?: Inputs,
): Promise<BatchResults> {
  const existingBatch = findOpenBatch(context, run, commands);
  if (existingBatch) {
    const hadAlreadyEnded = context.batches.hasEnded(existingBatch);
    const earlier = await awaitBatch(context, existingBatch);
    if (!hadAlreadyEnded) return earlier;
    inputs = earlier.inputs && await scanCheckInputs(context, run.checkout);
    if (areResultsCurrent(earlier, inputs)) return { results: earlier.results, inputs };
  }
  return awaitBatch(context, startBatch(context, run, commands, inputs));
}

/** Waits until batch ends or context.timeoutSignal aborts. */
export async function awaitBatch(context: ServiceContext, batch: Batch): Promise<BatchResults> {
  const ended = await context.batches.wait(batch, context.timeoutSignal);
  const results = { ...await readExecutionResults(context, batch.run, batch.executionIds), pending: !ended };
  return { results, inputs: ended ? await batch.completion : undefined };
}

/** Returns `later`, preceded by the results in `earlier` of the commands that it lacks. */
export function mergeResults(earlier: ExecutionResults, later: ExecutionResults): ExecutionResults {
  const executions = [...earlier.executions, ...later.executions];
  return { ...later, ...selectFinalResults(executions, [...earlier.validations, ...later.validations]) };
}

/** Returns the last execution of each command, in the order of their first executions, and their validations. */
export function selectFinalResults(
  allExecutions: Execution[],
  allValidations: Validation[],
): Pick<ExecutionResults, "executions" | "validations"> {
  const byCommand = new Map(
    allExecutions.map((execution) => [`${execution.validates} ${execution.command}`, execution]),
  );
  const executions = [...byCommand.values()];
  const validations = executions.flatMap(({ id }) => allValidations.filter(({ execution_id }) => execution_id === id));
  return { executions, validations };
}

export function readExecutionResults(
  context: ServiceContext,
  run: Run,
  executionIds: string[],
): Promise<ExecutionResults> {
  return context.read((tx) => {
    const executions = executionIds.map((id) => loadLatestOutput(context, getExecutionById(tx, id)));
    return {
      run: getRunById(tx, run.id),
      ...selectFinalResults(executions, listValidations(tx, run.id)),
      pending: executions.some(({ status }) => status === "running"),
    };
  });
}

/** Reads output_tail from the log if execution has no exit code, because the row is updated only on completion. */
export function loadLatestOutput({ paths, clock }: ServiceContext, execution: Execution): Execution {
  const logPath = paths.getLogPath(execution.run_id, execution.id);
  if (execution.exit_code !== null || !statIfPresent(logPath)) return execution;
  const duration_ms = Date.parse(execution.ended_at ?? getCurrentTime(clock)) - Date.parse(execution.started_at);
  return { ...execution, duration_ms, output_tail: readOutputTail(logPath, OUTPUT_TAIL_BYTES) };
}

/** Returns the first non-zero exit code, else 1 if a validation did not pass, else 0. */
export function computeExitCode(
  { executions, validations }: Pick<ExecutionResults, "executions" | "validations">,
): number {
  // A check that allows base failures can pass with a non-zero exit code.
  const passedIds = new Set(
    validations.flatMap(({ status, execution_id }) => status === "passed" ? [execution_id] : []),
  );
  const failed = executions.find(({ id, status }) =>
    status !== "succeeded" && status !== "running" && !passedIds.has(id)
  );
  return failed ? failed.exit_code || 1 : Number(validations.some(({ status }) => status !== "passed"));
}

/** Returns true if results that were never returned to a caller still apply. Only validations require `inputs`. */
export function areResultsCurrent(batchResults: BatchResults, inputs: Inputs | undefined): boolean {
  const { executions, validations } = batchResults.results;
  if (executions.some(({ status }) => status === "cancelled")) return false;
  if (validations.length === 0) return executions.every(({ validates }) => !validates);
  return !!inputs && !!batchResults.inputs && hasEqualContent(batchResults.inputs, inputs);
}
