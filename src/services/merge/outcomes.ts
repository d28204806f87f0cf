import { quoteShellArgument } from "../../base/command_syntax.ts";
import { KIB } from "../../base/limits.ts";
import { formatCommandSpec } from "../../checks/command.ts";
import type { QueueEntry } from "../../domain/merge/queue.ts";
import { findSubmission, saveWorkLocation, type Submission } from "../../domain/merge/submissions.ts";
import { isReviewRequired, reopenWithFeedback } from "../../domain/review/reviews.ts";
import { reviseTask } from "../../domain/task/editing.ts";
import { recordEvent } from "../../domain/task/events.ts";
import { getTaskById } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToBytes } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import type { CheckFailure } from "./merge_checks.ts";

export interface MergeOutcome {
  number: number;
  title: string;
  outcome: "merged" | "conflict" | "checks_failed" | "review_required";
  /** The commit of the target branch that brought the work in. Null unless it is merged, and in a dry run. */
  commit: string | null;
  /** True if the task was reopened. A task that is not at fault stays done, and can be merged again as it is. */
  reopened: boolean;
  detail: string | null;
  /** The file with the whole output of the check that failed. */
  log?: string;
}

export interface MergeItem extends QueueEntry {
  submission: Submission;
}

/** The reason why a task was not merged. */
export interface Rejection {
  outcome: Exclude<MergeOutcome["outcome"], "merged">;
  detail: string;
  /** Whether the task's own work must change, so that it is reopened. */
  needsRework?: boolean;
  paths?: string[];
  log?: string;
}

const MAX_OUTPUT_BYTES = 4 * KIB;
const MAX_RECORDED_PATHS = 100;

/** Returns a rejection if the task of `item` waits for review, or is no longer done with the same work. */
export function findReviewRejection(tx: Tx, { task: { id }, submission }: MergeItem): Rejection | undefined {
  const task = getTaskById(tx, id);
  if (task.state !== "done" || findSubmission(tx, id)?.run_id !== submission.run_id) {
    return { outcome: "review_required", detail: "It was reopened or deleted during the merge." };
  }
  return isReviewRequired(tx, task) ? { outcome: "review_required", detail: "It has not been approved." } : undefined;
}

export function recordMerge(tx: Tx, { task, submission }: MergeItem, target: string, commit: string): void {
  saveWorkLocation(tx, submission, { status: "merged", branch: submission.branch, target, merge_commit: commit }, null);
  recordEvent(tx, task.id, { kind: "merged", data: { branch: target, commit, diff_id: submission.diff_id } });
  reviseTask(tx, getTaskById(tx, task.id));
}

/** Reopens the task of `item` with `rejection` as its feedback. Returns false if it has changed meanwhile. */
export function reopenRejectedTask(
  tx: Tx,
  item: MergeItem,
  target: string,
  { outcome, detail, paths }: Rejection,
): boolean {
  if (findReviewRejection(tx, item)) return false;
  const data = {
    status: outcome,
    branch: target,
    diff_id: item.submission.diff_id,
    paths: paths?.slice(0, MAX_RECORDED_PATHS),
  };
  const body = `${detail}\n\n${formatReworkSteps(item.submission, target, outcome)}`;
  reopenWithFeedback(tx, getTaskById(tx, item.task.id), { kind: "merge_failed", body, data });
  return true;
}

export function describeCheckFailure({ command, summary, excerpt }: CheckFailure, subject: string): string {
  return `${formatCommandSpec(command.stored)} fails on ${subject}: ${summary}${formatOutputBlock(excerpt)}`;
}

/** Formats `output` as an indented Markdown code block after a blank line, or as nothing if it is empty. */
export function formatOutputBlock(output: string): string {
  const text = truncateToBytes(maskSecrets(output.trimEnd()), MAX_OUTPUT_BYTES);
  return text && `\n\n${text.replace(/^/gm, "    ")}`;
}

function formatReworkSteps({ branch }: Submission, target: string, outcome: Rejection["outcome"]): string {
  const repair = outcome === "conflict" ? "resolve the conflicts" : "fix the failure";
  return branch === target
    ? `The work is kept: ${repair}, and finish the task again.`
    : `The work is kept. Commit it in its checkout, run \`git merge ${
      quoteShellArgument(target)
    }\` there, ${repair}, and finish the task again.`;
}
