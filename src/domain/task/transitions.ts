import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import type { Tx } from "../../store/store.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import { reviseTask } from "./editing.ts";
import { recordEvent } from "./events.ts";
import { listOpenBlockers } from "./relations.ts";
import { type EvidenceSummary, isClosed, type Task } from "./tasks.ts";

/** Clears what describes a task's completed work. */
export const REOPENED_COLUMNS = {
  ...{ outcome: null, closed_at: null, evidence: null },
  ...{ review: null, review_flags: null, review_risk: null, diff_id: null, merge_status: null },
};

export function blockTask(tx: Tx, task: Task, reason: string): Task {
  requireOpen(task, "block");
  recordEvent(tx, task.id, { kind: "blocked", body: reason });
  return reviseTask(tx, task, { blocked_reason: reason });
}

export function unblockTask(tx: Tx, task: Task, reason: string | undefined): Task {
  requireOpen(task, "unblock");
  if (task.blocked_reason === null) {
    const [blocker] = listOpenBlockers(tx, task.id);
    if (!blocker) throw createInvalidTransitionError(task, "unblock");
    throw new IstokError(
      "invalid_transition",
      `Cannot unblock task ${task.number}: it waits for task ${blocker.number}.`,
      createHint`Finish that task, or run ${
        citeCommand("task dependency remove", { task_id: task.number, blocker: blocker.number })
      }.`,
    );
  }
  recordEvent(tx, task.id, { kind: "unblocked", body: reason });
  return reviseTask(tx, task, { blocked_reason: null });
}

export function cancelTask(tx: Tx, task: Task, reason: string | undefined): Task {
  requireOpen(task, "cancel");
  recordEvent(tx, task.id, { kind: "cancelled", body: reason });
  return reviseTask(tx, task, { outcome: "cancelled", closed_at: tx.now, blocked_reason: null, review: null });
}

export function completeTask(tx: Tx, task: Task, runId: string, note: string, evidence: EvidenceSummary): Task {
  recordEvent(tx, task.id, { kind: "completed", body: note, runId, data: { status: evidence.level } });
  return reviseTask(tx, task, { outcome: "done", closed_at: tx.now, evidence: JSON.stringify(evidence) });
}

export function reopenTask(tx: Tx, task: Task, reason: string | undefined): Task {
  if (!isClosed(task)) throw createInvalidTransitionError(task, "reopen");
  recordEvent(tx, task.id, { kind: "reopened", body: reason });
  return reviseTask(tx, task, REOPENED_COLUMNS);
}

export function deleteTask(tx: Tx, task: Task, reason: string | undefined): Task {
  if (task.holder) {
    const message = `Cannot delete task ${task.number}: ${task.holder.actor_name} has a run open on it.`;
    const hint = createHint`End the run first with ${citeCommand("task cancel", { task_id: task.number })}.`;
    throw new IstokError("active_run_exists", message, hint, { ...task.holder });
  }
  recordEvent(tx, task.id, { kind: "deleted", body: reason });
  return reviseTask(tx, task, { deleted_at: tx.now });
}

export function restoreTask(tx: Tx, task: Task, reason: string | undefined): Task {
  if (!task.deleted_at) throw createInvalidTransitionError(task, "restore");
  recordEvent(tx, task.id, { kind: "restored", body: reason });
  return reviseTask(tx, task, { deleted_at: null });
}

export function requireOpen(
  task: Task,
  action: string,
  code: "invalid_transition" | "task_not_ready" = "invalid_transition",
): void {
  if (!isClosed(task)) return;
  const hint = createHint`If it needs more work, run ${citeCommand("task reopen", { task_id: task.number })}; ${
    citeCommand("task ready")
  } lists other tasks.`;
  throw new IstokError(code, `Cannot ${action} task ${task.number}: it is ${task.state}.`, hint, { state: task.state });
}

/** Throws if task is blocked, listing its blocked_reason and open blockers. */
export function requireUnblocked(tx: Tx, task: Task, action: string): void {
  if (task.state !== "blocked") return;
  const blockers = listOpenBlockers(tx, task.id);
  const causes = [
    task.blocked_reason !== null && `it is blocked (${truncateToLine(task.blocked_reason, 300)})`,
    blockers.length > 0 &&
    `it waits for ${formatList(blockers.map(({ number, title }) => `#${number} ${truncateToLine(title, 60)}`))}`,
  ];
  throw new IstokError(
    "task_not_ready",
    `Cannot ${action} task ${task.number}: ${causes.filter(Boolean).join(", and ")}.`,
    blockers.length > 0
      ? createHint`Finish the blocker first: ${citeCommand("task show", { task_id: blockers[0].number })}.`
      : createHint`Once that is resolved, run ${citeCommand("task unblock", { task_id: task.number })}.`,
    { blockers: blockers.map(({ number }) => number), reason: task.blocked_reason },
  );
}

function createInvalidTransitionError(task: Task, action: string): IstokError {
  const message = `Cannot ${action} task ${task.number}: it is ${task.state.replace("_", " ")}.`;
  return new IstokError(
    "invalid_transition",
    message,
    createHint`See ${citeCommand("task show", { task_id: task.number })}.`,
    {
      state: task.state,
    },
  );
}
