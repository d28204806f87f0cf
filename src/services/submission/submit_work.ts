import type { CheckoutState, Evidence } from "../../domain/evidence/evidence.ts";
import {
  saveSubmission,
  saveWorkLocation,
  type Submission,
  type SubmittedFile,
  type WorkLocation,
} from "../../domain/merge/submissions.ts";
import { findTaskWorktree } from "../../domain/merge/worktrees.ts";
import { openReview } from "../../domain/review/reviews.ts";
import { getRunBaseRow, type Run } from "../../domain/run/runs.ts";
import { getTaskById, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import type { Change } from "../../system/content/change.ts";
import { lstatIfPresent } from "../../system/fs/files.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import { readCurrentBranch, readMergeBase } from "../../system/git/branches.ts";
import { readHeadCommit } from "../../system/git/commits.ts";
import { GitError, NO_REPOSITORY } from "../../system/git/errors.ts";
import { findGitLocation, getAncestorDirectories, type GitLocation } from "../../system/git/worktrees.ts";
import { loadTaskChange } from "../diff/task_change.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { hashVersions } from "./entries.ts";
import { loadTargetBranch } from "./target_branch.ts";
import { WorkLocator } from "./work_locator.ts";

/** The work of a run that is about to complete its task. */
export interface SubmittedWork {
  diffId: string;
  /** Undefined if there is nothing to merge: no file changed, or the checkout is not in a git repository. */
  merge?: { submission: Submission; location: WorkLocation };
}

/** Describes the task's change in `checkoutState`. It writes nothing to the repository. */
export async function captureWork(
  context: ServiceContext,
  run: Run,
  checkoutState: CheckoutState,
): Promise<SubmittedWork> {
  const change = await loadTaskChange(context, run, checkoutState);
  const diffId = await computeHash(JSON.stringify(
    change.files.map(({ path, before, after }) => [path, before?.mode, before?.hash, after?.mode, after?.hash]),
  ));
  const repository = findGitLocation(run.checkout);
  if (!repository || change.files.length === 0) return { diffId };
  try {
    return { diffId, merge: await captureSubmission(context, run, repository, change, diffId) };
  } catch (error) {
    if (error instanceof GitError && NO_REPOSITORY.includes(error.kind)) return { diffId };
    throw error;
  }
}

/** Sets the review and merge status of `task`, in the transaction that completes it. */
export function recordWork(tx: Tx, task: Task, evidence: Evidence, { diffId, merge }: SubmittedWork): Task {
  openReview(tx, task, evidence, diffId);
  if (merge) {
    saveSubmission(tx, merge.submission);
    saveWorkLocation(tx, merge.submission, merge.location, null);
  }
  return getTaskById(tx, task.id);
}

async function captureSubmission(
  context: ServiceContext,
  run: Run,
  { root, gitDirectory }: GitLocation,
  { files: changedFiles, store }: Change,
  diffId: string,
): Promise<SubmittedWork["merge"]> {
  const [head, branch, target, { worktree, claimCommit }] = await Promise.all([
    readHeadCommit(root),
    readCurrentBranch(root),
    loadTargetBranch(context, run.project_id, root),
    context.read((tx) => ({
      worktree: findTaskWorktree(tx, run.task_id),
      claimCommit: getRunBaseRow(tx, run.id).base_commit,
    })),
  ]);
  const base = head && target ? await readMergeBase(root, head, target.commit) : null;
  const locator = new WorkLocator(root, store);
  const prefix = `${run.checkout}/`.slice(root.length + 1);
  const versions = changedFiles.map((file) => ({ ...file, path: prefix + file.path }));
  const nestedPaths = new Set(versions.map(({ path }) => path).filter((path) => isInNestedRepository(root, path)));
  const hashSide = (side: "before" | "after"): Promise<Map<string, string>> =>
    hashVersions(
      new Map(versions.flatMap((file) => file[side] && !nestedPaths.has(file.path) ? [[file.path, file[side]]] : [])),
      { store, root, gitDirectory, commit: head },
    );
  // The branch of a task's own worktree holds nothing else, so its work is measured from the merge base.
  const isOwnBranch = !!base && worktree?.root === root;
  const [beforeEntries, afterEntries] = await Promise.all([
    isOwnBranch ? locator.readEntries(base, versions) : hashSide("before"),
    hashSide("after"),
  ]);
  const files: SubmittedFile[] = [];
  for (const { path, before, after } of versions) {
    const hashes = { before_hash: before?.hash ?? null, after_hash: after?.hash ?? null };
    if (nestedPaths.has(path) || (after && !afterEntries.has(path))) {
      files.push({ path, before: null, after: null, ...hashes, nested: true });
      continue;
    }
    // Content that is too large for the store is taken from the commit at the claim.
    const isBeforeMissing = before && !isOwnBranch && !beforeEntries.has(path) && claimCommit;
    const beforeEntry = (isBeforeMissing ? await locator.readEntries(claimCommit, versions) : beforeEntries).get(path);
    files.push({ path, before: beforeEntry ?? null, after: afterEntries.get(path) ?? null, ...hashes });
  }
  if (files.every(({ nested }) => nested)) return undefined;
  const submission: Submission = {
    ...{ run_id: run.id, task_id: run.task_id, diff_id: diffId, root, branch, files },
    ...{ base_commit: base, head_commit: head, target: null, merge_commit: null, signature: null },
  };
  return { submission, location: await locator.locateWork(submission, target) };
}

function isInNestedRepository(root: string, path: string): boolean {
  return getAncestorDirectories(`${root}/${path}`)
    .some((directory) => directory.length > root.length && lstatIfPresent(`${directory}/.git`));
}
