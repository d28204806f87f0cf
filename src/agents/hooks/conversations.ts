import { parseLeaseHolderId } from "../../base/actor.ts";
import type { Tx } from "../../store/store.ts";

export interface ConversationRun {
  id: string;
  /** The subagent that started the run, or "". */
  subagent: string;
  /** The key of the lease holder's deliveries: an MCP connection, or "" for the CLI. */
  holder: string;
}

/** Returns the open runs that `conversation` started, newest first. */
export function listOpenRuns(tx: Tx, conversation: string): ConversationRun[] {
  return tx.db.all(
    `SELECT id, subagent, coalesce(holder, '') AS holder FROM conversation_runs CROSS JOIN runs ON id = run_id
     WHERE conversation = ? AND status = 'running' ORDER BY started_at DESC`,
    conversation,
  );
}

export function listOpenRunIds(tx: Tx, conversation: string): string[] {
  return listOpenRuns(tx, conversation).map(({ id }) => id);
}

/** Returns the `task_id` with which `holder` continues its run. On a shared connection, the number alone is rejected. */
export function formatTaskId(taskNumber: number, holder: string): string {
  const { handle } = parseLeaseHolderId(holder);
  return handle ? `${taskNumber}@${handle}` : String(taskNumber);
}

/** Makes `conversation`, or its `subagent`, the only owner of `runId`. Also deletes the hook rows of runs that have ended. */
export function assignRunToConversation(tx: Tx, conversation: string, subagent: string, runId: string): void {
  tx.db.run("INSERT OR REPLACE INTO conversation_runs VALUES (?, ?, ?)", runId, conversation, subagent);
  for (const table of ["conversation_runs", "stop_reminders"]) {
    tx.db.run(`DELETE FROM ${table} WHERE NOT EXISTS (SELECT 1 FROM runs WHERE id = run_id AND status = 'running')`);
  }
}

/** Records a reminder for `runId` and `fingerprint`. Returns false if one was already recorded. */
export function recordReminder(tx: Tx, runId: string, fingerprint: string): boolean {
  return tx.db.run("INSERT OR IGNORE INTO stop_reminders VALUES (?, ?)", runId, fingerprint).changes > 0;
}
