import { isTestPath } from "../../base/test_paths.ts";
import type { Tx } from "../../store/store.ts";
import { type Commit, MAX_COMMITS } from "../../system/git/commits.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { RunEvidence } from "../run/lifecycle.ts";
import type { FileChange } from "../run/manifests.ts";
import type { Run } from "../run/runs.ts";
import type { Criterion } from "../verification/criteria.ts";
import type { VerificationEvidence } from "../verification/verification.ts";
import { type CheckHistory, computeCheckHistory, findResultHistory, type ResultHistory } from "./check_history.ts";
import { findChangedCheckScripts } from "./check_scripts.ts";
import { type CheckRequirement, type CheckState, hasSufficientEvidence, listCheckStates } from "./check_state.ts";
import type { TaskChange } from "./task_changes.ts";
import type { TestEdits } from "./test_edits.ts";

const MAX_LISTED_FILES = 1000;

/**
 * A run's changes and check results. Recomputed while the run is open, and stored when it ends. Only the evidence
 * of `task done` and `ci --base` has the fields of VerificationEvidence.
 */
export interface Evidence extends RunEvidence, CheckHistory, Partial<VerificationEvidence> {
  /** `required`: every required check passed. `checked`: there are none, and another command passed. */
  level: "required" | "checked" | "unvalidated";
  /** The passing commands that determine level. */
  commands: string[];
  checks: { command: string; name: string | null; status: CheckState["status"]; summary: string | null }[];
  /** Descriptions of the unmet requirements that override_reason waived. */
  waived: string[];
  override_reason: string | null;
  checkout: string;
  /** The task's acceptance criteria. Only `task done` sets them. */
  criteria?: Criterion[];
  changed_files: FileChange[];
  /** Total number of changed files; changed_files is truncated to MAX_LISTED_FILES. */
  changed_count: number;
  commits: Commit[];
  /** The total number of commits. Present only if `commits` is truncated to MAX_COMMITS. */
  commit_count?: number;
  changed_tests: string[];
  deleted_tests: string[];
  changed_check_scripts: string[];
}

/** The parts of the evidence that depend on file contents and on the results of single tests. */
export interface ReviewSignals {
  testEdits: TestEdits;
  /** The package.json files in which only the dependencies or the metadata changed. */
  dependencyUpdates: string[];
  /** The commands in which what failed earlier in this task passes after a change that the task still has. */
  fixed: string[];
}

/** The checkout data that evidence requires, read before the transaction starts. */
export interface CheckoutState {
  scan: Scan;
  /** scan, and everything else that a check could read. */
  inputs: Inputs;
  fingerprint: string;
  /** The run's own commits, newest first. */
  commits: Commit[];
  /** The task's own changes, without generated files. */
  changes: TaskChange[];
  /** True if a merge, a pull or a branch switch has changed files, so that results from the claim are not comparable. */
  hasShiftedBase?: boolean;
  /** If omitted, every modified or deleted test file is reported. */
  signals?: ReviewSignals;
}

/** The inputs of computeEvidence, from a store or from memory. */
export interface EvidenceInputs extends Omit<CheckoutState, "changes"> {
  runId: string;
  checkStates: CheckState<CheckRequirement>[];
  changes: FileChange[];
  history: ResultHistory;
}

/** Returns computeEvidence for the stored results of run. */
export function buildEvidence(
  tx: Tx,
  run: Run,
  checkoutState: CheckoutState,
  checkStates: CheckState[] = listCheckStates(tx, run, checkoutState.inputs),
): Evidence {
  return computeEvidence({
    ...checkoutState,
    runId: run.id,
    checkStates,
    history: { ...findResultHistory(tx, run), ...checkoutState.hasShiftedBase && { baseManifestId: null } },
  });
}

export function computeEvidence(
  { runId, scan, fingerprint, commits, checkStates, changes, history, signals }: EvidenceInputs,
): Evidence {
  const commands = checkStates.map(({ command }) => command);
  const passedChecks = hasSufficientEvidence(checkStates)
    ? checkStates.filter(({ status }) => status === "passed")
    : [];
  return {
    run_id: runId,
    level: passedChecks.length === 0 ? "unvalidated" : passedChecks.some(({ check }) => check) ? "required" : "checked",
    commands: passedChecks.map(({ command }) => command),
    checks: checkStates.map(({ command, check, status, latest }) => ({
      command,
      name: check?.name ?? null,
      status,
      summary: status === "dismissed"
        ? latest!.dismissed_reason ?? "no longer a required check"
        : latest?.summary ?? null,
    })),
    waived: [],
    override_reason: null,
    checkout: scan.root,
    fingerprint,
    commits: commits.slice(0, MAX_COMMITS),
    ...commits.length > MAX_COMMITS && { commit_count: commits.length },
    ...summarizeChanges(changes, commands, scan.root, signals),
    fixed: signals?.fixed ?? [],
    ...computeCheckHistory(checkStates.flatMap(({ latest }) => latest ?? []), history),
  };
}

/** Returns the fields of evidence that describe changes. commands are those of the checks. */
export function summarizeChanges(
  changes: FileChange[],
  commands: string[],
  checkout: string,
  signals?: ReviewSignals,
): Pick<Evidence, "changed_files" | "changed_count" | "changed_tests" | "deleted_tests" | "changed_check_scripts"> {
  const getPathsByChange = (change: FileChange["change"]): string[] =>
    changes.filter((file) => file.change === change).map(({ path }) => path);
  return {
    changed_files: changes.slice(0, MAX_LISTED_FILES).map(({ path, change }) => ({ path, change })),
    changed_count: changes.length,
    changed_tests: (signals?.testEdits.changed ?? getPathsByChange("modified").filter(isTestPath)).slice(
      0,
      MAX_LISTED_FILES,
    ),
    deleted_tests: (signals?.testEdits.deleted ?? getPathsByChange("deleted").filter(isTestPath)).slice(
      0,
      MAX_LISTED_FILES,
    ),
    changed_check_scripts: findChangedCheckScripts(changes, commands, checkout).filter((path) =>
      !signals?.dependencyUpdates.includes(path)
    ),
  };
}

export function findStoredEvidence(tx: Tx, runId: string): Evidence | undefined {
  return tx.db.objects<Evidence>("SELECT evidence FROM runs WHERE id = ? AND evidence IS NOT NULL", runId)[0];
}
