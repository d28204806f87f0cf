import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { hasUnmergedSubmission } from "../merge/submissions.ts";
import { findTaskWorktree } from "../merge/worktrees.ts";
import { type FileChange, listChangesSince } from "../run/manifests.ts";
import { getRunBaseRow, getRunById, hasCompletedTask, listLatestRuns, type Run } from "../run/runs.ts";
import { listBlockers } from "../task/relations.ts";
import { type Evidence, findStoredEvidence } from "./evidence.ts";
import { excludeGeneratedFiles, listGeneratedFiles } from "./generated_files.ts";
import { listValidations } from "./validations.ts";

const MAX_PREVIOUS_ATTEMPTS = 20;

/** A file that the task changed, and where its previous version is. */
export interface TaskChange extends FileChange {
  base: {
    /** The manifest with the previous version. Null if that version arrived after the claim, and only commit has it. */
    manifest: string | null;
    commit: string | null;
  };
}

/** How commits that are not the run's own have changed its checkout since the claim. */
export interface BaseShift {
  /** The paths that such commits changed, each with the commit that has its new base version. */
  files: ReadonlyMap<string, { commit: string; exists: boolean }>;
  /** The paths that the run's own commits changed, and those with uncommitted changes. */
  ownPaths: ReadonlySet<string>;
  /** True if the run has left the checkout of its claim, whose uncommitted files are in the base manifest. */
  isMoved: boolean;
}

/**
 * Returns the run's own changes plus the previous attempts' changes still present in scan, so a handoff omits none.
 * `shift` is undefined if every commit since the claim is the run's own.
 */
export function listTaskChanges(tx: Tx, run: Run, scan: Scan, shift: BaseShift | undefined): TaskChange[] {
  const changes = new Map(listChangesSinceClaim(tx, run.id, scan)?.map((change) => [change.path, change]));
  if (shift) applyBaseShift(changes, shift, scan);
  for (const path of listBlockerPaths(tx, run, scan, changes)) changes.delete(path);
  const attempts = listPreviousAttempts(tx, run);
  for (const attempt of attempts) {
    const changesSinceAttempt = listChangesSinceClaim(tx, attempt.run_id, scan);
    if (!changesSinceAttempt) continue;
    const attemptPaths = new Set(attempt.changed_files.map(({ path }) => path));
    // A file that has its content from before the attempt again is no change of the task.
    if (isOnUnmergedAttempt(tx, run, attempt, attempts)) { for (const path of attemptPaths) changes.delete(path); }
    for (const change of changesSinceAttempt) if (attemptPaths.has(change.path)) changes.set(change.path, change);
  }
  return excludeGeneratedFiles([...changes.values()], listGeneratedFiles(tx, scan.root), scan)
    .sort((a, b) => a.path < b.path ? -1 : 1);
}

/** Returns true if `run` started from the edits of `attempt`, and no commit outside the task's own branch has them. */
function isOnUnmergedAttempt(tx: Tx, run: Run, attempt: Evidence, attempts: Evidence[]): boolean {
  if (attempt.checkout !== run.checkout) return false;
  const baseCommit = getRunBaseRow(tx, run.id).base_commit;
  if (baseCommit === getRunBaseRow(tx, attempt.run_id).base_commit) return true;
  return findTaskWorktree(tx, run.task_id)?.checkout === run.checkout &&
    attempts.some(({ commits }) => commits[0]?.hash === baseCommit);
}

/** Returns undefined if the manifest of the claim is not stored on this machine. */
function listChangesSinceClaim(tx: Tx, runId: string, scan: Scan): TaskChange[] | undefined {
  const { base_manifest: manifest, base_commit: commit } = getRunBaseRow(tx, runId);
  return listChangesSince(tx, manifest, scan)?.map((change) => ({ ...change, base: { manifest, commit } }));
}

function applyBaseShift(changes: Map<string, TaskChange>, { files, ownPaths, isMoved }: BaseShift, scan: Scan): void {
  for (const path of isMoved ? changes.keys() : []) if (!ownPaths.has(path)) changes.delete(path);
  for (const [path, { commit, exists }] of files) {
    changes.delete(path);
    if (!ownPaths.has(path) || (!exists && !scan.files.has(path))) continue;
    const change = !exists ? "added" : scan.files.has(path) ? "modified" : "deleted";
    changes.set(path, { path, change, base: { manifest: null, commit } });
  }
}

/** Returns the paths in changes that a blocker changed to the same content, as after a squash merge or a copy. */
function listBlockerPaths(tx: Tx, run: Run, scan: Scan, changes: ReadonlyMap<string, TaskChange>): string[] {
  return listBlockerEvidence(tx, run).flatMap(({ run_id, changed_files }) => {
    const sharedPaths = changed_files.map(({ path }) => path).filter((path) => changes.has(path));
    if (sharedPaths.length === 0) return [];
    const finalManifest = listValidations(tx, run_id).findLast(({ manifest }) => manifest)?.manifest ?? null;
    const differences = listChangesSince(tx, finalManifest, scan);
    const differingPaths = new Set(differences?.map(({ path }) => path) ?? sharedPaths);
    return sharedPaths.filter((path) => !differingPaths.has(path));
  });
}

/** Returns the evidence of the task's completed blockers, except those that shared the checkout with run. */
export function listBlockerEvidence(tx: Tx, run: Run): Evidence[] {
  return listBlockers(tx, run.task_id).filter(({ state }) => state === "done")
    .flatMap(({ id }) => listLatestRuns(tx, id, 1))
    .filter(({ checkout, ended_at }) => checkout !== run.checkout || ended_at! <= run.started_at)
    .flatMap(({ id }) => findStoredEvidence(tx, id) ?? []);
}

/**
 * Returns true if a file in evidence.changed_files has, in scan, its content from before the task's first attempt that
 * changed it.
 */
export function isMissingChanges(tx: Tx, scan: Scan, evidence: Evidence): boolean {
  const isUnchangedByPath = new Map<string, boolean>();
  for (const { run_id, changed_files } of [evidence, ...listPreviousAttempts(tx, getRunById(tx, evidence.run_id))]) {
    const changes = listChangesSince(tx, getRunBaseRow(tx, run_id).base_manifest, scan);
    const changedPaths = new Set(changes?.map(({ path }) => path));
    for (const { path } of changed_files) isUnchangedByPath.set(path, !!changes && !changedPaths.has(path));
  }
  return evidence.changed_files.some(({ path }) => isUnchangedByPath.get(path));
}

/** Returns the previous attempt's checkout if it is not scan.root and has changes that scan lacks. */
export function findCheckoutWithMissingChanges(tx: Tx, run: Run, scan: Scan): string | undefined {
  const [lastAttempt] = listPreviousAttempts(tx, run);
  const isOtherCheckout = lastAttempt && lastAttempt.checkout !== scan.root && statIfPresent(lastAttempt.checkout);
  return isOtherCheckout && isMissingChanges(tx, scan, lastAttempt) ? lastAttempt.checkout : undefined;
}

/** Returns the evidence of earlier runs that changed files since the task was last completed, newest first. */
export function listPreviousAttempts(tx: Tx, run: Run): Evidence[] {
  const runs = listLatestRuns(tx, run.task_id, MAX_PREVIOUS_ATTEMPTS);
  const attempts: Evidence[] = [];
  for (const previousRun of runs.slice(runs.findIndex(({ id }) => id === run.id) + 1)) {
    if (hasCompletedTask(tx, previousRun) && !hasUnmergedSubmission(tx, previousRun.id)) break;
    const evidence = findStoredEvidence(tx, previousRun.id);
    if (evidence?.changed_files.length) attempts.push(evidence);
  }
  return attempts;
}
