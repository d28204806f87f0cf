import { isClosed, type TaskState, type TaskSummary } from "./tasks.ts";

/** A state change that needs no run. `verb` names the operation, as in `task block`. */
export interface AllowedTransition {
  verb: "block" | "unblock" | "cancel" | "reopen" | "restore";
  /** The task's state afterwards. */
  to: TaskState;
}

/** The inputs of a task's state, other than its summary. */
export interface StateInputs {
  outcome: "done" | "cancelled" | null;
  blocked_reason: string | null;
  /** The numbers of the open tasks that it waits for. */
  open_blockers: number[];
}

export function computeAllowedTransitions(task: TaskSummary & StateInputs): AllowedTransition[] {
  const unclosedState = task.open_blockers.length > 0
    ? "blocked"
    : task.holder && !task.stale
    ? "in_progress"
    : "ready";
  const hasReason = task.blocked_reason !== null;
  const openState = hasReason ? "blocked" : unclosedState;
  if (task.state === "deleted") return [{ verb: "restore", to: task.outcome ?? openState }];
  if (isClosed(task)) return [{ verb: "reopen", to: openState }];
  return [
    hasReason ? { verb: "unblock", to: unclosedState } : { verb: "block", to: "blocked" },
    { verb: "cancel", to: "cancelled" },
  ];
}
