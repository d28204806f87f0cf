import { generateId } from "../../base/ids.ts";
import { type Command, formatCommandHeader, formatCommandSpec, resolveWorkingDirectory } from "../../checks/command.ts";
import { type CheckResult, runCheck } from "../../checks/run_check.ts";
import { type CommandOptions, type CommandResult, runCommand } from "../../checks/run_command.ts";
import { saveGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { recordValidation } from "../../domain/evidence/validations.ts";
import { EMPTY_WRITE_SET, saveWriteSet } from "../../domain/evidence/write_sets.ts";
import { assertNoRunningExecutions, listRunningExecutions, toExecutionResult } from "../../domain/run/executions.ts";
import { isRenewalDue } from "../../domain/run/lease_expiry.ts";
import { renewLease, requireLease } from "../../domain/run/leases.ts";
import { saveInputManifests } from "../../domain/run/manifests.ts";
import { getRunById, type Run } from "../../domain/run/runs.ts";
import type { Tx } from "../../store/store.ts";
import { getOwnProcessIdentity } from "../../system/process/identity.ts";
import { acquireLivenessLock } from "../../system/process/liveness_lock.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import type { CheckSequence } from "../evidence/check_sequence.ts";
import { scanCheckInputs } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const LEASE_POLL_INTERVAL_MS = 250;

/** A command, and the ID that its execution will have. */
export interface BatchItem {
  command: Command;
  id: string;
}

/** The progress of a batch, which executeCommand updates. */
export interface BatchState {
  sequence: CheckSequence;
  /** The executions that have been recorded. */
  executionIds: string[];
  /** The current inputs of the checkout, if they are known. */
  inputs: Inputs | undefined;
  next: BatchItem | undefined;
}

/** Runs the command in run.checkout and records the execution, plus a validation if command.validates is true. */
export async function executeCommand(
  context: ServiceContext,
  run: Run,
  batchItem: BatchItem,
  state: BatchState,
): Promise<void> {
  const { id, command } = batchItem;
  // An invalid cwd is rejected before an execution is recorded.
  resolveWorkingDirectory(run.checkout, command.spec.cwd);
  const before = command.validates ? state.inputs ?? await scanCheckInputs(context, run.checkout) : undefined;
  state.inputs = undefined;
  using _lock = acquireLivenessLock(context.paths.getExecutionLockPath(run.id, id));
  await context.write((tx) => recordStart(tx, run, batchItem, [...state.executionIds, id]));
  state.executionIds.push(id);
  context.progress?.(formatCommandHeader(command) + state.sequence.describeRepetition(command));
  const heartbeatController = new AbortController();
  const heartbeat = runLeaseHeartbeat(context, run, heartbeatController.signal).finally(() =>
    heartbeatController.abort()
  );
  const options: CommandOptions = {
    checkout: run.checkout,
    logPath: context.paths.getLogPath(run.id, id),
    signal: context.signal ? AbortSignal.any([context.signal, heartbeatController.signal]) : heartbeatController.signal,
    // Write errors are ignored: the watchdog also terminates the process group, and saving the manifest early is only
    // an optimization.
    onStart: (group) =>
      void context.write((tx) => {
        tx.db.update("executions", id, { process_group: group });
        if (before) saveInputManifests(tx, before);
      }).catch(() => {}),
    onOutput: context.output,
  };
  try {
    if (before) {
      let result = await runCheck(command.spec, options);
      if (command.check?.allowsBaseFailures) {
        const { allowRunBaseFailures } = await import("./base_failures.ts");
        result = await allowRunBaseFailures(context, run, command, {
          result,
          scan: before.scan,
          signal: options.signal,
        });
      }
      return await recordCheck(context, run, batchItem, state, result, before, options.signal);
    }
    const result = await runCommand(command.spec, options);
    planNextCommand(state);
    await context.write((tx) => recordEnd(tx, run, id, result, state));
  } catch (error) {
    await context.write((tx) => tx.db.update("executions", id, { status: "interrupted", ended_at: tx.now }));
    throw error;
  } finally {
    heartbeatController.abort();
    await heartbeat;
  }
}

/** Records the end of a check's execution, its validation and its generated files. */
async function recordCheck(
  context: ServiceContext,
  run: Run,
  { id, command }: BatchItem,
  state: BatchState,
  result: CheckResult,
  before: Inputs,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { sequence } = state;
  const after = state.inputs = await scanCheckInputs(context, run.checkout);
  const previousGeneratedFiles = sequence.generatedFiles;
  const validation = await sequence.recordResult(command, result, before, after, async (contestedPaths) => {
    // The checkout can change during that run.
    state.inputs = undefined;
    context.progress?.(`${formatCommandHeader(command)} (in a scratch checkout, to see which files it writes itself)`);
    const { runIsolated } = await import("../../checks/scratch/isolated_run.ts");
    return runIsolated({ paths: context.paths, signal }, command.spec, after, contestedPaths);
  });
  planNextCommand(state);
  await context.write((tx) => {
    recordEnd(tx, run, id, result, state);
    saveGeneratedFiles(tx, run.checkout, previousGeneratedFiles, sequence.generatedFiles);
    if (!validation) return;
    saveInputManifests(tx, before);
    saveInputManifests(tx, after);
    saveWriteSet(tx, run.project_id, validation.command, sequence.writeSets.get(validation.command) ?? EMPTY_WRITE_SET);
    recordValidation(tx, run, { ...validation, execution_id: id });
  });
}

export function planNextCommand(state: BatchState): void {
  const command = state.sequence.takeNextCommand();
  state.next = command && { command, id: generateId() };
}

/** Also records the ID of the next execution, which a process that waits for the batch then waits for. */
function recordEnd(tx: Tx, run: Run, id: string, result: CommandResult, { executionIds, next }: BatchState): void {
  const batch = JSON.stringify([...executionIds, ...next ? [next.id] : []]);
  tx.db.update("executions", id, { ...toExecutionResult(result), batch, ended_at: tx.now });
  renewLease(tx, run.id);
}

function recordStart(
  tx: Tx,
  run: Run,
  { id, command: { stored, validates, check } }: BatchItem,
  batchIds: string[],
): void {
  requireLease(getRunById(tx, run.id), run.lease_id);
  const command = formatCommandSpec(stored);
  const duplicates = listRunningExecutions(tx, run.id).filter((other) =>
    validates && other.validates && other.command === command
  );
  assertNoRunningExecutions(run, duplicates, "it was not started again");
  tx.db.insert("executions", {
    id,
    run_id: run.id,
    command,
    spec: JSON.stringify(stored),
    check_name: check?.name ?? null,
    validates: Number(validates),
    checkout: run.checkout,
    status: "running",
    supervisor: getOwnProcessIdentity(),
    batch: JSON.stringify(batchIds),
    started_at: tx.now,
  });
  renewLease(tx, run.id);
}

/** Renews the lease until `signal` aborts or the run ends. */
export async function runLeaseHeartbeat(context: ServiceContext, run: Run, signal: AbortSignal): Promise<void> {
  const waitForNextPoll = (): Promise<void> => context.clock.sleep(LEASE_POLL_INTERVAL_MS, signal);
  for (await waitForNextPoll(); !signal.aborted; await waitForNextPoll()) {
    try {
      const { ended, due } = await context.read((tx) => ({
        ended: getRunById(tx, run.id).status !== "running",
        due: isRenewalDue(tx, run.id),
      }));
      if (ended) return;
      if (due) await context.write((tx) => renewLease(tx, run.id));
    } catch {
      // A transient store error must not abort a long command. A persistent error is thrown when the result is written.
    }
  }
}
