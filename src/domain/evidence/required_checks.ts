/** Which of a project's checks a task must pass. A check can belong to one task, to paths, or to both. */
import { createGlobMatcher } from "../../base/globs.ts";
import type { Tx } from "../../store/store.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { Run } from "../run/runs.ts";
import { type Check, listChecks } from "./checks.ts";
import { listTaskChanges } from "./task_changes.ts";

/** Returns the checks that the task may need: all but those of other tasks. Null selects no task's own checks. */
export function listTaskChecks(tx: Tx, projectId: string, taskId: string | null): Check[] {
  return listChecks(tx, projectId).filter(({ task_id }) => task_id === null || task_id === taskId);
}

/** Drops the checks whose globs match none of the changed paths. It calls listChangedPaths only if a check has globs. */
export function selectChecksForPaths(checks: Check[], listChangedPaths: () => string[]): Check[] {
  if (!hasPathScopes(checks)) return checks;
  const changedPaths = listChangedPaths();
  return checks.filter(({ paths }) => paths.length === 0 || changedPaths.some(createGlobMatcher(paths)));
}

export function hasPathScopes(checks: Check[]): boolean {
  return checks.some(({ paths }) => paths.length > 0);
}

/** Returns the checks that run must pass on the files of scan. A file that a merge brought in counts as changed. */
export function listRequiredChecks(tx: Tx, run: Run, scan: Scan): Check[] {
  return selectChecksForPaths(
    listTaskChecks(tx, run.project_id, run.task_id),
    () => listTaskChanges(tx, run, scan, undefined).map(({ path }) => path),
  );
}

/** Formats the command of check, with its globs if it has any. */
export function formatCheckRequirement({ command, paths }: Check): string {
  return paths.length === 0 ? command : `${command} (if you change ${paths.join(", ")})`;
}
