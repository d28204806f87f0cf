import { generateId } from "../../base/ids.ts";
import type { Tx } from "../../store/store.ts";
import { getOwnProcessIdentity } from "../../system/process/identity.ts";
import { maskSecrets } from "../../text/masking.ts";
import type { Run } from "../run/runs.ts";

/** `counts`: the attempt counts toward the task's limit. The other outcomes are not caused by the task. */
export const ATTEMPT_OUTCOMES = {
  completed: { counts: true, label: "completed" },
  rejected: { counts: true, label: "rejected" },
  timed_out: { counts: true, label: "timed out" },
  /** The agent failed and changed no file. */
  failed: { counts: true, label: "failed" },
  /** The agent is missing, logged out, or fails on every task. */
  unavailable: { counts: false, label: "agent unavailable" },
  rate_limited: { counts: false, label: "rate limited" },
  over_budget: { counts: false, label: "cost limit reached" },
  task_changed: { counts: false, label: "task changed" },
  interrupted: { counts: false, label: "interrupted" },
} as const;
export type AttemptOutcome = keyof typeof ATTEMPT_OUTCOMES;

/** Each value is null if the agent did not report it. `input_tokens` includes cached tokens. */
export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

export interface Attempt extends Usage {
  id: string;
  task_id: string;
  run_id: string;
  agent: string;
  /** The identity of the dispatcher's process. */
  dispatcher: string;
  started_at: string;
  ended_at: string | null;
  /** Null until the attempt has been judged. */
  outcome: AttemptOutcome | null;
  detail: string | null;
  exit_code: number | null;
}

export const UNREPORTED_USAGE: Usage = { input_tokens: null, output_tokens: null, cost_usd: null };

const COLUMNS = `a.id, a.task_id, a.run_id, a.agent, a.dispatcher, a.started_at, a.ended_at, a.outcome, a.detail,
  a.exit_code, a.input_tokens, a.output_tokens, a.cost_usd`;

export function addUsage(a: Usage, b: Usage): Usage {
  const add = (key: keyof Usage): number | null =>
    a[key] === null && b[key] === null ? null : (a[key] ?? 0) + (b[key] ?? 0);
  return { input_tokens: add("input_tokens"), output_tokens: add("output_tokens"), cost_usd: add("cost_usd") };
}

/** Returns the ID of the new attempt. */
export function openAttempt(tx: Tx, run: Run, agent: string, isSelected: boolean): string {
  const id = generateId();
  tx.db.insert("dispatch_attempts", {
    ...{ id, task_id: run.task_id, run_id: run.id, agent, dispatcher: getOwnProcessIdentity(), started_at: tx.now },
    is_selected: Number(isSelected),
    event_seq: tx.db.value<number>("SELECT max(seq) FROM events WHERE task_id = ?", run.task_id) ?? 0,
  });
  return id;
}

export function saveAttemptUsage(tx: Tx, id: string, usage: Usage, exitCode: number): void {
  tx.db.update("dispatch_attempts", id, { ...usage, exit_code: exitCode });
}

export function endAttempt(tx: Tx, id: string, outcome: AttemptOutcome, detail: string | null): void {
  tx.db.update("dispatch_attempts", id, { outcome, detail: detail && maskSecrets(detail), ended_at: tx.now });
}

/** Stops counting the failed attempts `ids`, once it is known that the agent fails on every task. */
export function markAttemptsUnavailable(tx: Tx, ids: string[]): void {
  for (const id of ids) tx.db.update("dispatch_attempts", id, { outcome: "unavailable" });
}

/** Returns every attempt at the task, oldest first. */
export function listAttempts(tx: Tx, taskId: string): Attempt[] {
  return tx.db.all<Attempt>(`SELECT ${COLUMNS} FROM dispatch_attempts a WHERE task_id = ? ORDER BY rowid`, taskId);
}

/** Returns the attempts since the task was last unblocked, reopened or sent back by a reviewer, oldest first. */
export function listCurrentAttempts(tx: Tx, taskId: string): Attempt[] {
  return tx.db.all<Attempt>(
    `SELECT ${COLUMNS} FROM dispatch_attempts a WHERE task_id = :task AND NOT EXISTS (
       SELECT 1 FROM events e WHERE e.task_id = :task AND e.seq > a.event_seq
         AND e.kind IN ('unblocked', 'reopened', 'changes_requested')
     ) ORDER BY rowid`,
    { task: taskId },
  );
}

export function listOpenAttempts(tx: Tx, projectId: string): Attempt[] {
  return tx.db.all<Attempt>(
    `SELECT ${COLUMNS} FROM dispatch_attempts a CROSS JOIN tasks t ON t.id = a.task_id
     WHERE a.outcome IS NULL AND t.project_id = ?`,
    projectId,
  );
}

export function listAttemptsEndedBefore(tx: Tx, time: string): Attempt[] {
  return tx.db.all<Attempt>(`SELECT ${COLUMNS} FROM dispatch_attempts a WHERE ended_at <= ?`, time);
}

export function isCountedAttempt({ outcome }: Attempt): boolean {
  return !!outcome && ATTEMPT_OUTCOMES[outcome].counts;
}
