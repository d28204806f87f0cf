import { type Command, formatCommandSpec } from "../../checks/command.ts";
import { listGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { listWriteSets } from "../../domain/evidence/write_sets.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import { CheckSequence } from "../evidence/check_sequence.ts";
import type { Batch } from "../runtime/batch_registry.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { type BatchState, executeCommand, planNextCommand } from "./execute.ts";

/** Starts commands and adds their batch to context.batches. `inputs` are the current ones of run.checkout, if known. */
export function startBatch(context: ServiceContext, run: Run, commands: Command[], inputs?: Inputs): Batch {
  const executionIds: string[] = [];
  const batch = {
    run,
    signature: computeSignature(run, commands),
    validates: commands.some((command) => command.validates),
    executionIds,
    completion: executeCommands(context, run, commands, inputs, executionIds),
  };
  context.batches.add(batch);
  return batch;
}

export function findOpenBatch(context: ServiceContext, run: Run, commands: Command[]): Batch | undefined {
  const signature = computeSignature(run, commands);
  return context.batches.listOpen(run.id).find((batch) => batch.signature === signature);
}

/** Runs commands until the files are stable. Returns the inputs after the last command, if it is a check. */
async function executeCommands(
  context: ServiceContext,
  run: Run,
  commands: Command[],
  inputs: Inputs | undefined,
  executionIds: string[],
): Promise<Inputs | undefined> {
  const sequence = await context.read((tx) =>
    new CheckSequence(commands, listGeneratedFiles(tx, run.checkout), listWriteSets(tx, run.project_id))
  );
  const state: BatchState = { sequence, executionIds, inputs, next: undefined };
  planNextCommand(state);
  while (state.next) {
    if (context.signal?.aborted) return undefined;
    await executeCommand(context, run, state.next, state);
  }
  return state.inputs;
}

function computeSignature(run: Run, commands: Command[]): string {
  return JSON.stringify([run.checkout, commands.map(({ spec, validates }) => [validates, formatCommandSpec(spec)])]);
}
