import { formatCommandSpec } from "../../checks/command.ts";
import { assertNoUnfinishedOperation, listMissingCommands } from "../../domain/evidence/requirements.ts";
import { assertNoRunningExecutions, listRunningExecutions } from "../../domain/run/executions.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import { scanCheckInputs } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import {
  areResultsCurrent,
  awaitBatch,
  type BatchResults,
  type ExecutionResults,
  mergeResults,
  runBatch,
} from "./results.ts";

/** Each round can make a check stale that an earlier request passed, as when a later check generates code. */
const MAX_ROUNDS = 3;

/**
 * Runs the commands that lack a fresh pass, until the files are stable. `initialInputs` are the current inputs of
 * run.checkout, if known. Unless a check is pending, returns the inputs after the last command or wait.
 */
export async function runMissingChecks(
  context: ServiceContext,
  run: Run,
  initialInputs: Inputs | undefined,
): Promise<BatchResults> {
  // Checks started by an earlier request are not restarted. Their results stay valid while the files are unchanged.
  const awaited: BatchResults[] = [];
  for (const batch of context.batches.listOpen(run.id).filter(({ validates }) => validates)) {
    const batchResults = await awaitBatch(context, batch);
    if (batchResults.results.pending) return batchResults;
    awaited.push(batchResults);
  }
  let inputs = initialInputs && awaited.length === 0 ? initialInputs : await scanCheckInputs(context, run.checkout);
  assertNoUnfinishedOperation(inputs, `complete task ${run.task_number}`);
  let results = awaited.findLast((batchResults) => areResultsCurrent(batchResults, inputs))?.results ??
    createEmptyResults(run);
  for (let round = 0; round < MAX_ROUNDS && !context.signal?.aborted; round++) {
    const commands = await context.read((tx) => {
      assertNoRunningExecutions(run, listRunningExecutions(tx, run.id), "the task cannot be completed yet");
      return listMissingCommands(tx, context.paths, run, inputs, results.validations);
    });
    const repeatable = commands.filter(({ stored }) => !hasEndedWithoutPass(results, formatCommandSpec(stored)));
    if (repeatable.length === 0 || (round > 0 && repeatable.length < commands.length)) break;
    const batchResults = await runBatch(context, run, repeatable, inputs);
    results = mergeResults(results, batchResults.results);
    if (results.pending) return { results };
    inputs = batchResults.inputs ?? await scanCheckInputs(context, run.checkout);
  }
  return { results, inputs };
}

function hasEndedWithoutPass({ executions, validations }: ExecutionResults, command: string): boolean {
  return executions.some((execution) => execution.command === command) &&
    !validations.some((validation) => validation.command === command && validation.status === "passed");
}

export function createEmptyResults(run: Run): ExecutionResults {
  return { run, executions: [], validations: [], pending: false };
}
