import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { addMilliseconds, SECOND } from "../../base/time.ts";
import type { MaskedSpec } from "../../checks/command.ts";
import type { CommandResult } from "../../checks/run_command.ts";
import { resolveId } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { isProcessAlive } from "../../system/process/identity.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import { getRunById, type Run } from "./runs.ts";

/** `interrupted`: the supervisor process died. `cancelled`: the caller aborted the command, or the run ended. */
export type ExecutionStatus =
  | "running"
  | "succeeded"
  | "failed"
  | "timed_out"
  | "cancelled"
  | "interrupted"
  | "not_started";

/** One command that Istok ran in a run. */
export interface Execution {
  id: string;
  run_id: string;
  command: string;
  check_name: string | null;
  validates: boolean;
  checkout: string;
  status: ExecutionStatus;
  exit_code: number | null;
  started_at: string;
  ended_at: string | null;
  duration_ms: number | null;
  output_bytes: number;
  /** The output tail, or the failure excerpt if the command failed. */
  output_tail: string;
}

/** Returns the fields that an execution gains when its command ends. */
export function toExecutionResult(
  { ending, exitCode, durationMs, outputBytes, excerpt }: CommandResult,
): Pick<Execution, "status" | "exit_code" | "duration_ms" | "output_bytes" | "output_tail"> {
  return {
    status: ending !== "exited" ? ending : exitCode === 0 ? "succeeded" : "failed",
    exit_code: exitCode,
    duration_ms: durationMs,
    output_bytes: outputBytes,
    output_tail: excerpt,
  };
}

/** Returns the executions that match condition, oldest first. */
function selectExecutions(tx: Tx, condition: string, value: string): Execution[] {
  return tx.db.objects(
    `SELECT json_object('id', id, 'run_id', run_id, 'command', command, 'check_name', check_name,
       'validates', json(iif(validates, 'true', 'false')), 'checkout', checkout, 'status', status, 'exit_code', exit_code,
       'started_at', started_at, 'ended_at', ended_at, 'duration_ms', duration_ms, 'output_bytes', output_bytes,
       'output_tail', output_tail)
     FROM executions WHERE ${condition} ORDER BY started_at, id`,
    value,
  );
}

export function getExecutionById(tx: Tx, id: string): Execution {
  return selectExecutions(tx, "id = ?", id)[0];
}

export function listExecutions(tx: Tx, runId: string): Execution[] {
  return selectExecutions(tx, "run_id = ?", runId);
}

export function listRunningExecutions(tx: Tx, runId: string): Execution[] {
  return selectExecutions(tx, "run_id = ? AND status = 'running'", runId);
}

export function getExecutionSpec(tx: Tx, executionId: string): MaskedSpec {
  return tx.db.objects<MaskedSpec>("SELECT spec FROM executions WHERE id = ?", executionId)[0];
}

/** Returns the IDs of id's batch up to id, in order, and once it has ended the next one, which may not have started. */
export function listBatchExecutionIds(tx: Tx, id: string): string[] {
  return tx.db.objects<string[]>("SELECT coalesce(batch, json_array(id)) FROM executions WHERE id = ?", id)[0];
}

/** Maximum delay between two commands of a batch, which are separated only by a file scan. */
const MAX_BATCH_GAP_MS = 30 * SECOND;

/** Returns true if the next command in the batch of execution id may be about to start. */
export function canBatchContinue(tx: Tx, id: string): boolean {
  const sql =
    "SELECT supervisor FROM executions WHERE id = ? AND status NOT IN ('cancelled', 'interrupted') AND ended_at > ?";
  const supervisor = tx.db.value<string>(sql, id, addMilliseconds(tx.now, -MAX_BATCH_GAP_MS));
  return !!supervisor && isProcessAlive(supervisor);
}

/** Returns the execution identified by reference, or the run's latest execution if reference is undefined. */
export function findExecution(tx: Tx, run: Run, reference: string | undefined): Execution {
  const listCommand = citeCommand("run show", { run_id: getShortId(run.id) });
  const id = reference
    ? resolveId(tx, { table: "executions", noun: "execution", listCommand }, reference)
    : tx.db.value<string>(
      "SELECT id FROM executions WHERE run_id = ? ORDER BY started_at DESC, id DESC LIMIT 1",
      run.id,
    );
  const execution = id ? getExecutionById(tx, id) : undefined;
  // A task reference resolves to its latest run, so also accept executions from the task's earlier runs.
  if (execution && getRunById(tx, execution.run_id).task_id === run.task_id) return execution;
  const message = `Run ${getShortId(run.id)} has ${reference ? `no execution ${reference}` : "not run any command"}.`;
  throw new IstokError(
    "not_found",
    message,
    reference
      ? createHint`See ${listCommand}.`
      : createHint`Run the checks with ${citeCommand("run validate", { task_id: run.task_number })}.`,
  );
}

/** `consequence` completes "…, so". */
export function assertNoRunningExecutions(run: Run, running: Execution[], consequence: string): void {
  if (running.length === 0) return;
  throw new IstokError(
    "execution_running",
    `Still running: ${formatList(running.map(({ command }) => truncateToLine(command, 120)), 3)}. So ${consequence}.`,
    createHint`Wait for it with ${citeCommand("run wait", { task_id: run.task_number })}.`,
    { executions: running.map(({ id }) => id) },
  );
}
