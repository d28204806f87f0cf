import type { Tx } from "../../store/store.ts";
import { getExecutionById, listExecutions } from "../run/executions.ts";
import { getRunBaseRow, type Run } from "../run/runs.ts";
import { selectValidations, type Validation } from "./validations.ts";

const MAX_HISTORY_RESULTS = 200;
const MISSING_PROGRAM_EXIT_CODES = [126, 127];
const MISSING_DEPENDENCY_PATTERN =
  /cannot find (?:module|package)|MODULE_NOT_FOUND|No module named|(?:command |: )not found$|is not installed|could not find gem|cannot load such file|no required module provides|missing go\.sum|could not resolve dependenc|executable doesn't exist|error while loading shared libraries/im;

/** Compares the current results of a run's commands with their earlier results. Each string is a command. */
export interface CheckHistory {
  failing_at_claim: string[];
  /** Commands that both passed and failed on the same inputs. */
  flaky: string[];
  /** See ReviewSignals.fixed. */
  fixed: string[];
  /** Commands that pass with fewer tests than they ran on the files at the claim. */
  test_count_drops: { command: string; before: number; after: number }[];
}

/** The results that computeCheckHistory compares with, from a store or from memory. */
export interface ResultHistory {
  /** The manifest ID or fingerprint at claim time. */
  baseManifestId: string | null;
  /** The IDs of all runs of the task. */
  taskRunIds: string[];
  /** Returns the executed validations of command, newest first. */
  listResults(command: string): Validation[];
  /** Returns true if something outside the recorded inputs explains why failure and pass differ. */
  hasEnvironmentChanged(failure: Validation, pass: Validation): boolean;
}

export function findResultHistory(tx: Tx, run: Run): ResultHistory {
  const clauses = "project_id = ? AND command = ? AND source = 'executed' ORDER BY created_at DESC LIMIT ?";
  return {
    baseManifestId: getRunBaseRow(tx, run.id).base_manifest,
    taskRunIds: tx.db.values<string>("SELECT id FROM runs WHERE task_id = ?", run.task_id),
    listResults: (command) => selectValidations(tx, clauses, run.project_id, command, MAX_HISTORY_RESULTS),
    hasEnvironmentChanged: (failure, pass) => hasEnvironmentChanged(tx, failure, pass),
  };
}

/** Installing a tool or building changes no input, so it is inferred from the failure and the commands in between. */
function hasEnvironmentChanged(tx: Tx, failure: Validation, pass: Validation): boolean {
  const [failed, passed] = [failure, pass].map(({ execution_id }) => getExecutionById(tx, execution_id!));
  if (failed.checkout !== passed.checkout || MISSING_PROGRAM_EXIT_CODES.includes(failed.exit_code!)) return true;
  return MISSING_DEPENDENCY_PATTERN.test(failed.output_tail) ||
    listExecutions(tx, passed.run_id).some(({ validates, started_at }) =>
      !validates && started_at > failed.started_at && started_at < passed.started_at
    );
}

/** `results` are the run's latest validations. */
export function computeCheckHistory(
  results: Validation[],
  { baseManifestId, taskRunIds, listResults, hasEnvironmentChanged }: ResultHistory,
): Omit<CheckHistory, "fixed"> {
  const checkHistory: Omit<CheckHistory, "fixed"> = { failing_at_claim: [], flaky: [], test_count_drops: [] };
  for (const latest of results) {
    const { command } = latest;
    const history = listResults(command);
    const baseResults = history.filter(({ manifest, fingerprint }) =>
      baseManifestId && (manifest === baseManifestId || fingerprint === baseManifestId)
    );
    if (baseResults.find(({ status }) => status !== "void")?.status === "failed") {
      checkHistory.failing_at_claim.push(command);
    }
    const passes = history.filter(({ status }) => status === "passed");
    const isFlaky = history.some((failure) =>
      failure.status === "failed" && (taskRunIds.includes(failure.run_id) || hasEqualInputs(failure, latest)) &&
      passes.some((pass) => hasEqualInputs(failure, pass) && !hasEnvironmentChanged(failure, pass))
    );
    if (isFlaky) checkHistory.flaky.push(command);
    const before = Math.max(...baseResults.flatMap((result) => getTestTotal(result) ?? []));
    // A failed command may have stopped early.
    const after = latest.status === "passed" ? getTestTotal(latest) : undefined;
    if (after !== undefined && after < before) checkHistory.test_count_drops.push({ command, before, after });
  }
  return checkHistory;
}

function hasEqualInputs(result: Validation, other: Validation): boolean {
  return result.fingerprint === other.fingerprint && String(result.inputs) === String(other.inputs);
}

function getTestTotal(validation: Validation | undefined): number | undefined {
  return validation?.tests && !validation.tests.partial ? validation.tests.total : undefined;
}
