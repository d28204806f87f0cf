import type { DataPaths } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import type { Command } from "../../checks/command.ts";
import type { Tx } from "../../store/store.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import { formatList } from "../../text/format.ts";
import { assertNoRunningExecutions, getExecutionSpec, listRunningExecutions } from "../run/executions.ts";
import { hasCompletedTask, listLatestRuns, type Run } from "../run/runs.ts";
import { type CheckState, findBlockingChecks, hasSufficientEvidence, listCheckStates } from "./check_state.ts";
import { loadCheckCommand } from "./checks.ts";
import { createEvidenceError, describeBlockingChecks } from "./errors.ts";
import { buildEvidence, type CheckoutState, type Evidence } from "./evidence.ts";
import { getLatestResults, listValidations, type Validation } from "./validations.ts";

/** Returns the evidence for a successful run, or throws if it is insufficient. `action` completes "Cannot …". */
export function requireEvidence(
  tx: Tx,
  run: Run,
  checkoutState: CheckoutState,
  overrideReason: string | undefined,
  action: string,
): Evidence {
  assertNoRunningExecutions(run, listRunningExecutions(tx, run.id), "the run cannot succeed yet");
  const checkStates = listCheckStates(tx, run, checkoutState.inputs);
  if (overrideReason === undefined) assertNoUnfinishedOperation(checkoutState.inputs, action);
  const operation = describeUnfinishedOperation(checkoutState.inputs);
  if (hasSufficientEvidence(checkStates) && !operation) return buildEvidence(tx, run, checkoutState, checkStates);
  if (overrideReason === undefined) throw createEvidenceError(tx, run, checkStates, action);
  return {
    ...buildEvidence(tx, run, checkoutState, checkStates),
    level: "unvalidated",
    commands: [],
    waived: [
      ...hasSufficientEvidence(checkStates) ? [] : describeBlockingChecks(checkStates),
      ...operation ? [operation] : [],
    ],
    override_reason: overrideReason,
  };
}

/** Throws during a merge, rebase, cherry-pick or revert, whose result is not final. `action` completes "Cannot …". */
export function assertNoUnfinishedOperation(inputs: Inputs, action: string): void {
  if (!inputs.unfinishedOperation) return;
  const { name, unmergedPaths } = inputs.unfinishedOperation;
  throw new IstokError(
    "merge_in_progress",
    `Cannot ${action} in ${inputs.scan.root}: ${describeUnfinishedOperation(inputs)}.`,
    `Resolve and \`git add\` any conflicts, finish the ${name} as \`git status\` describes or abort it, then repeat this.`,
    { operation: name, files: unmergedPaths },
  );
}

function describeUnfinishedOperation({ unfinishedOperation }: Inputs): string | undefined {
  if (!unfinishedOperation) return undefined;
  const { name, unmergedPaths } = unfinishedOperation;
  return `a ${name} is unfinished${unmergedPaths.length > 0 ? `, with conflicts in ${formatList(unmergedPaths)}` : ""}`;
}

/**
 * Returns the commands that must pass for run to succeed: required checks without a fresh pass and failed commands, or
 * else the latest stale command. If `inputs` are incomplete, only a pass in `currentResults` is fresh.
 */
export function listMissingCommands(
  tx: Tx,
  paths: DataPaths,
  run: Run,
  inputs: Inputs,
  currentResults: Validation[],
): Command[] {
  const checkStates = listCheckStates(tx, run, inputs).map((state): CheckState =>
    state.status === "passed" && !inputs.isComplete && !currentResults.some(({ id }) => id === state.latest!.id)
      ? { ...state, status: "stale" }
      : state
  );
  if (checkStates.length === 0) {
    return listPreviousRunPasses(tx, run).flatMap((validation) => findRepeatableCommand(tx, validation));
  }
  return findBlockingChecks(checkStates).flatMap(({ check, latest }) =>
    check ? [loadCheckCommand(paths, check)] : findRepeatableCommand(tx, latest!)
  );
}

/** Returns the validation's command, or [] if only its masked form is stored or it was imported (untrusted). */
export function findRepeatableCommand(tx: Tx, { execution_id, manifest }: Validation): Command[] {
  if (!manifest) return [];
  const stored = getExecutionSpec(tx, execution_id!);
  return stored.masked ? [] : [{ spec: stored, stored, validates: true }];
}

/** Returns the previous run's passed validations if that run succeeded without completing the task. */
function listPreviousRunPasses(tx: Tx, run: Run): Validation[] {
  const [, previous] = listLatestRuns(tx, run.task_id, 2);
  if (previous?.status !== "succeeded" || hasCompletedTask(tx, previous)) return [];
  return [...getLatestResults(listValidations(tx, previous.id)).values()].filter(({ status }) => status === "passed");
}
