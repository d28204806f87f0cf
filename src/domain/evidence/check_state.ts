import { createGlobMatcher } from "../../base/globs.ts";
import type { Tx } from "../../store/store.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import { getExecutionById } from "../run/executions.ts";
import { type FileChange, listInputChangesSince } from "../run/manifests.ts";
import type { Run } from "../run/runs.ts";
import type { Check } from "./checks.ts";
import { type GeneratedFiles, isUneditedOutput, listGeneratedFiles } from "./generated_files.ts";
import { isReportPath } from "./path_roles.ts";
import { listRequiredChecks, listTaskChecks } from "./required_checks.ts";
import { getLatestResults, listValidations, type Validation } from "./validations.ts";

/** The fields of a required check that the evidence rules read. */
export type CheckRequirement = Pick<Check, "name" | "command" | "ignore">;

/** The validation state of one command relative to the current files. */
export interface CheckState<Requirement extends CheckRequirement = Check> {
  command: string;
  /** Set when the command is a required check. */
  check: Requirement | undefined;
  latest: Validation | undefined;
  /** `passed` means that the latest result passed and is not stale. */
  status: "passed" | "stale" | "failed" | "dismissed" | "missing";
  /** For a stale result, the paths that changed since it passed. */
  changedPaths: string[];
}

/** The arguments of computeCheckStates, from a store or from memory. */
export interface CheckStateSources<Requirement extends CheckRequirement> {
  checks: Requirement[];
  /** Oldest first. */
  validations: Validation[];
  inputs: Inputs;
  generatedFiles: GeneratedFiles;
  /** Returns the changes from the files that validation checked to inputs, or undefined if those files are unknown. */
  listChangesSince(validation: Validation): FileChange[] | undefined;
  /** Returns the checkout in which the command of validation ran. */
  getCheckout(validation: Validation): string;
}

/** Returns computeCheckStates for the stored checks and validations of run. */
export function listCheckStates(tx: Tx, run: Run, inputs: Inputs): CheckState[] {
  return computeCheckStates({
    checks: listRequiredChecks(tx, run, inputs.scan),
    validations: listValidations(tx, run.id),
    inputs,
    generatedFiles: listGeneratedFiles(tx, inputs.scan.root),
    listChangesSince: (validation) => listInputChangesSince(tx, validation, inputs),
    getCheckout: ({ execution_id }) => getExecutionById(tx, execution_id!).checkout,
  });
}

/** Returns the states of the required checks, then those of the other validated commands, oldest result first. */
export function computeCheckStates<Requirement extends CheckRequirement>(
  sources: CheckStateSources<Requirement>,
): CheckState<Requirement>[] {
  const { checks, inputs, generatedFiles } = sources;
  const executed = sources.validations.filter(({ source }) => source === "executed");
  const results = getLatestResults(executed);
  const otherCommands = results.keys().filter((command) => !checks.some((check) => check.command === command));
  return [
    ...checks.map((check) => computeCheckState(check.command, check)),
    ...otherCommands.map((command) => computeCheckState(command)),
  ];

  function computeCheckState(command: string, check?: Requirement): CheckState<Requirement> {
    const latest = results.get(command);
    const createState = (status: CheckState["status"], changedPaths: string[] = []): CheckState<Requirement> => ({
      command,
      check,
      latest,
      status,
      changedPaths,
    });
    if (!latest) return createState("missing");
    if (latest.status === "failed") return createState(isBlockingFailure(latest, checks) ? "failed" : "dismissed");
    const changes = sources.listChangesSince(latest);
    if (latest.status === "void" || !changes) return createState("stale");
    const changedPaths = listStalePaths(latest, changes, {
      results: executed,
      generatedFiles,
      inputs,
      ignore: check?.ignore,
    });
    // Checkouts with equal manifests can still differ in build output and in the content of installed packages.
    const isFresh = changedPaths.length === 0 && sources.getCheckout(latest) === inputs.scan.root;
    return createState(isFresh ? "passed" : "stale", changedPaths);
  }
}

/** The command of a result, and the fingerprint of the sources that it ran on. */
export type CheckedFiles = Pick<Validation, "command" | "fingerprint">;

interface StalenessContext {
  /** All results, oldest first. */
  results: CheckedFiles[];
  generatedFiles: GeneratedFiles;
  inputs: Inputs;
  /** The globs of the check's ignore option. */
  ignore: string[] | undefined;
}

/** Returns the paths in `changes`, made since `result`, that it may depend on. */
export function listStalePaths(
  result: CheckedFiles,
  changes: FileChange[],
  { results, generatedFiles, inputs, ignore = [] }: StalenessContext,
): string[] {
  const isIgnored = createGlobMatcher(ignore);
  const index = results.indexOf(result);
  // Two checks whose outputs differ each time would otherwise make each other stale forever.
  const hasSeenAllOutputs = results.slice(index + 1).every((later) =>
    results.slice(0, index + 1).some(({ command, fingerprint }) =>
      command === later.command && fingerprint === later.fingerprint
    )
  );
  const isHarmless = (path: string): boolean =>
    isUneditedOutput(generatedFiles, inputs, path) && (hasSeenAllOutputs || isReportPath(path));
  return changes.map(({ path }) => path).filter((path) => !isIgnored(path) && !isHarmless(path));
}

/** Returns the latest results of the run's commands whose state is `failed`, which does not depend on the files. */
export function listBlockingFailures(tx: Tx, run: Pick<Run, "id" | "project_id" | "task_id">): Validation[] {
  const checks = listTaskChecks(tx, run.project_id, run.task_id);
  return [...getLatestResults(listValidations(tx, run.id)).values()].filter((latest) =>
    isBlockingFailure(latest, checks)
  );
}

/** Removing a required check, which only a supervisor can do, dismisses its failure. */
function isBlockingFailure(latest: Validation, checks: CheckRequirement[]): boolean {
  const isDismissed = (latest.dismissed_reason ?? latest.check_name) !== null;
  return latest.status === "failed" && (!isDismissed || checks.some(({ command }) => command === latest.command));
}

/** Returns the states that prevent a run from succeeding. Without required checks, one fresh pass is sufficient. */
export function findBlockingChecks<State extends CheckState<CheckRequirement>>(checkStates: State[]): State[] {
  const blockingChecks = checkStates.filter(({ check, status }) =>
    status === "failed" || (check && status !== "passed")
  );
  if (blockingChecks.length > 0 || checkStates.some(({ status }) => status === "passed")) return blockingChecks;
  return checkStates.filter(({ status }) => status === "stale").slice(-1);
}

export function hasSufficientEvidence(checkStates: CheckState<CheckRequirement>[]): boolean {
  return findBlockingChecks(checkStates).length === 0 && checkStates.some(({ status }) => status === "passed");
}
