import { isCountedAttempt, listCurrentAttempts, type Usage } from "../../domain/dispatch/attempts.ts";
import type { WithheldEntry } from "../../domain/dispatch/withheld_entries.ts";
import { formatReviewFlags } from "../../domain/review/flags.ts";
import { getReviewFlags, isReviewRequired } from "../../domain/review/reviews.ts";
import { getTaskById } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import type { StopReason } from "./governor.ts";

export interface DispatchedTask {
  number: number;
  title: string;
  outcome: "merged" | "done" | "review_required" | "blocked";
  /** The attempts that counted toward the limit, including those of an earlier dispatcher. */
  attempts: number;
  branch: string | null;
  /** Why it is blocked, needs review, or was not merged. */
  detail: string | null;
}

export interface SkippedTask {
  number: number;
  title: string;
  reason: string;
}

export interface DispatchResult {
  dry_run: boolean;
  tasks: DispatchedTask[];
  /** In a dry run, the tasks that could start now, in order. */
  planned: { number: number; title: string }[];
  /** The selected tasks that were not started, or that were started and are open again. */
  skipped: SkippedTask[];
  /** The records and knowledge items that no agent was given, because their text came from others. */
  withheld: WithheldEntry[];
  /** Why the dispatcher stopped before it ran out of tasks. */
  stopped: StopReason | null;
  usage: Usage;
}

/** Returns the outcome of task `taskId` from its stored state, or undefined if it has none yet. */
export function findDispatchedTask(tx: Tx, taskId: string, mergeFailure?: string): DispatchedTask | undefined {
  const task = getTaskById(tx, taskId);
  const { number, title, branch, blocked_reason } = task;
  const common = { number, title, attempts: listCurrentAttempts(tx, taskId).filter(isCountedAttempt).length, branch };
  if (task.state === "blocked" && blocked_reason) return { ...common, outcome: "blocked", detail: blocked_reason };
  if (task.state !== "done") return undefined;
  if (task.merge_status === "merged") return { ...common, outcome: "merged", detail: null };
  return isReviewRequired(tx, task)
    ? { ...common, outcome: "review_required", detail: formatReviewFlags(getReviewFlags(tx, taskId)) || null }
    : { ...common, outcome: "done", detail: mergeFailure ?? null };
}
