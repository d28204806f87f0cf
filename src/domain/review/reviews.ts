import { isDispatchedRun } from "../../base/dispatch_actor.ts";
import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { getProjectConfig, type ReviewMode } from "../project/config.ts";
import { getRunById, listLatestRuns } from "../run/runs.ts";
import { reviseTask } from "../task/editing.ts";
import { type LineComment, listEvents, type NewEvent, recordEvent, type TaskEvent } from "../task/events.ts";
import { listTasks } from "../task/listing.ts";
import { getTaskById, type ReviewStatus, type Task, type TaskSummary } from "../task/tasks.ts";
import { REOPENED_COLUMNS } from "../task/transitions.ts";
import { computeReviewFlags, computeReviewRisk, REVIEW_FLAGS, type ReviewFlag, UNPROVEN_FLAGS } from "./flags.ts";

export interface ReviewQueueItem extends TaskSummary {
  flags: ReviewFlag[];
  risk: number;
}

const LATEST = { limit: 1, offset: 0 };
const MAX_EVENTS = 200;

/** Sets the review status of a task that has just been completed with the work `diffId`. */
export function openReview(tx: Tx, task: Task, evidence: Evidence, diffId: string): void {
  const [verdict] = listEvents(tx, task.id, LATEST, { kinds: ["approved", "changes_requested"] });
  const isDispatched = isDispatchedRun(getRunById(tx, evidence.run_id));
  const flags = computeReviewFlags(evidence, verdict?.kind === "changes_requested", isDispatched);
  const isApproved = verdict?.kind === "approved" && verdict.data.diff_id === diffId && !evidence.override_reason;
  tx.db.update("tasks", task.id, {
    review: isApproved
      ? "approved"
      : computeReviewStatus(getProjectConfig(tx, task.project_id).review, flags, isDispatched),
    review_flags: JSON.stringify(flags),
    review_risk: computeReviewRisk(flags, evidence.changed_count),
    diff_id: diffId,
  });
}

/** Applies the project's `review` setting to the pending reviews, and to the done tasks whose work is not merged. */
export function applyReviewMode(tx: Tx, projectId: string): void {
  const mode = getProjectConfig(tx, projectId).review;
  const rows = tx.db.all<{ id: string; review: ReviewStatus | null; review_flags: string }>(
    `SELECT id, review, review_flags FROM tasks WHERE project_id = ? AND outcome = 'done' AND review_flags IS NOT NULL
       AND (review = 'pending' OR (review IS NULL AND merge_status != 'merged'))`,
    projectId,
  );
  for (const row of rows) {
    const isDispatched = listLatestRuns(tx, row.id, 1).some(isDispatchedRun);
    const review = computeReviewStatus(mode, JSON.parse(row.review_flags), isDispatched);
    if (review !== row.review) reviseTask(tx, getTaskById(tx, row.id), { review });
  }
}

/** Returns true if the work of a done task cannot merge yet. After a sync, the approval may be for another diff. */
export function isReviewRequired(tx: Tx, task: Task): boolean {
  if (task.review !== "approved") return task.review !== null;
  return !listEvents(tx, task.id, { limit: MAX_EVENTS, offset: 0 }, { kinds: ["approved"] })
    .some(({ data }) => (data.diff_id ?? null) === task.diff_id);
}

/** Approves the present work of task. Throws if `diffId`, the work that the reviewer read, has been replaced. */
export function approveTask(tx: Tx, task: Task, note: string | undefined, diffId: string | undefined): Task {
  requireReviewable(task, "approve", diffId);
  if (task.review === "approved" && !note && !isReviewRequired(tx, task)) return task;
  recordEvent(tx, task.id, { kind: "approved", body: note, data: { diff_id: task.diff_id ?? undefined } });
  return reviseTask(tx, task, { review: "approved" });
}

export function requestChanges(tx: Tx, task: Task, body: string, comments: LineComment[]): Task {
  const data = { diff_id: task.diff_id ?? undefined, comments };
  return reopenWithFeedback(tx, task, { kind: "changes_requested", body, data });
}

/** Reopens a done task with an event that leads its next claim. */
export function reopenWithFeedback(tx: Tx, task: Task, event: NewEvent): Task {
  recordEvent(tx, task.id, event);
  return reviseTask(tx, task, {
    ...REOPENED_COLUMNS,
    review: event.kind === "changes_requested" ? "changes_requested" : null,
  });
}

export function requireReviewable(task: Task, action: string, diffId: string | undefined): void {
  if (task.state !== "done") {
    throw new IstokError(
      "invalid_transition",
      `Cannot ${action} task ${task.number}: it is ${task.state.replace("_", " ")}, and only done tasks are reviewed.`,
      createHint`${citeCommand("task list", { review: "pending" })} lists the tasks that wait for review.`,
      { state: task.state },
    );
  }
  if (diffId === undefined || diffId === task.diff_id) return;
  throw new IstokError(
    "revision_conflict",
    `Cannot ${action} task ${task.number}: its diff_id is ${task.diff_id}, not ${diffId}.`,
    createHint`Read its present work with ${citeCommand("task diff", { task_id: task.number })}, then review that.`,
    { diff_id: task.diff_id },
  );
}

/** Returns the requested changes and merge failures since the task was last completed, oldest first. */
export function listOpenFeedback(tx: Tx, taskId: string): TaskEvent[] {
  const events = listEvents(tx, taskId, { limit: MAX_EVENTS, offset: 0 }, {
    kinds: ["completed", "changes_requested", "merge_failed"],
  });
  return events.slice(events.findLastIndex(({ kind }) => kind === "completed") + 1);
}

/** Returns the approvals, requested changes, merges and merge failures of a task, oldest first. */
export function listReviewEvents(tx: Tx, taskId: string): TaskEvent[] {
  return listEvents(tx, taskId, { limit: MAX_EVENTS, offset: 0 }, {
    kinds: ["approved", "changes_requested", "merged", "merge_failed"],
  });
}

export function getReviewFlags(tx: Tx, taskId: string): ReviewFlag[] {
  const flags: string[] = JSON.parse(tx.db.value("SELECT review_flags FROM tasks WHERE id = ?", taskId) ?? "[]");
  return flags.filter((flag): flag is ReviewFlag => Object.hasOwn(REVIEW_FLAGS, flag));
}

/** Returns the tasks that wait for review, riskiest first. */
export function listReviewQueue(tx: Tx, projectId: string, page: Page): { tasks: ReviewQueueItem[]; total: number } {
  const { tasks, total } = listTasks(tx, projectId, { review: "pending" }, page);
  return {
    tasks: tasks.map((task) => ({
      ...task,
      flags: getReviewFlags(tx, task.id),
      risk: tx.db.value<number>("SELECT review_risk FROM tasks WHERE id = ?", task.id) ?? 0,
    })),
    total,
  };
}

function computeReviewStatus(mode: ReviewMode, flags: ReviewFlag[], isDispatched: boolean): ReviewStatus | null {
  if (isDispatched && flags.some((flag) => UNPROVEN_FLAGS.includes(flag))) return "pending";
  // Nobody has watched a dispatched agent, so every flag needs review.
  const isFlagged = flags.some((flag) => isDispatched || REVIEW_FLAGS[flag]?.needsReview);
  return mode === "always" || (mode === "flagged" && isFlagged) ? "pending" : null;
}
