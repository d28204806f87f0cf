import type { Tx } from "../../store/store.ts";
import { listBlockingFailures } from "../evidence/check_state.ts";
import { getRunById } from "../run/runs.ts";
import { type AllowedTransition, computeAllowedTransitions, type StateInputs } from "../task/allowed_transitions.ts";
import { listOpenBlockers } from "../task/relations.ts";
import type { TaskSummary } from "../task/tasks.ts";

/** A task with what a page needs to explain its state and to offer changes. */
export interface TaskCard extends TaskSummary, StateInputs {
  project_id: string;
  /** The commands whose failure keeps the open run from succeeding. */
  failing_checks: string[];
  transitions: AllowedTransition[];
  is_editable: boolean;
}

export function buildTaskCard(tx: Tx, task: TaskSummary): TaskCard {
  const row = tx.db.get<Pick<TaskCard, "project_id" | "outcome" | "blocked_reason">>(
    "SELECT project_id, outcome, blocked_reason FROM tasks WHERE id = ?",
    task.id,
  )!;
  const facts = { ...task, ...row, open_blockers: listOpenBlockers(tx, task.id).map(({ number }) => number) };
  const failures = task.holder ? listBlockingFailures(tx, getRunById(tx, task.holder.run_id)) : [];
  return {
    ...facts,
    failing_checks: failures.map(({ check_name, command }) => check_name ?? command),
    transitions: computeAllowedTransitions(facts),
    is_editable: task.state !== "deleted",
  };
}
