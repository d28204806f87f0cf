import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import type { SqlParameters } from "../../store/database.ts";
import { checkRevision, resolveId } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import type { EvidenceSummary } from "../task/tasks.ts";
import type { VerificationStatus } from "../verification/verification.ts";

export const RUN_STATUSES = ["running", "succeeded", "failed", "blocked", "cancelled", "abandoned"] as const;
export type RunStatus = typeof RUN_STATUSES[number];

/** One attempt at a task. */
export interface RunSummary {
  id: string;
  project_id: string;
  task_id: string;
  task_number: number;
  task_title: string;
  status: RunStatus;
  /** True if the run is open but its lease has expired. */
  stale: boolean;
  revision: number;
  actor_id: string;
  actor_name: string;
  /** The machine that it runs on, or null for this one. */
  machine: string | null;
  /** Empty if the run arrived by sync. */
  checkout: string;
  expires_at: string | null;
  started_at: string;
  ended_at: string | null;
  /** Null unless status is `succeeded`. */
  evidence_level: EvidenceSummary["level"] | null;
  /** Null unless `task done` ended the run. */
  verification_status: VerificationStatus | null;
}

export interface Run extends RunSummary {
  lease_id: string | null;
  summary: string | null;
}

const SUMMARY_FIELDS = `'id', r.id, 'project_id', r.project_id, 'task_id', r.task_id, 'task_number', t.number,
  'task_title', t.title, 'status', r.status, 'stale', json(iif(r.stale, 'true', 'false')), 'revision', r.revision,
  'actor_id', r.actor_id, 'actor_name', r.actor_name, 'machine', r.machine, 'checkout', r.checkout,
  'expires_at', r.expires_at,
  'started_at', r.started_at, 'ended_at', r.ended_at, 'evidence_level', r.evidence_level,
  'verification_status', r.evidence ->> '$.verification.status'`;
const FROM_RUNS = "FROM runs r CROSS JOIN tasks t ON t.id = r.task_id";
export const NEWEST_FIRST = "ORDER BY r.started_at DESC, r.rowid DESC";

/** Returns the runs that match condition (table alias `r`), newest first. */
export function selectRuns(tx: Tx, condition: string, ...parameters: SqlParameters): Run[] {
  const fields = `${SUMMARY_FIELDS}, 'lease_id', r.lease_id, 'summary', r.summary`;
  return tx.db.objects(`SELECT json_object(${fields}) ${FROM_RUNS} WHERE ${condition} ${NEWEST_FIRST}`, ...parameters);
}

/** Returns summaries of the runs in ids, newest first. */
export function listRunSummaries(tx: Tx, ids: string[]): RunSummary[] {
  const condition = "r.id IN (SELECT value FROM json_each(?))";
  return tx.db.objects(
    `SELECT json_object(${SUMMARY_FIELDS}) ${FROM_RUNS} WHERE ${condition} ${NEWEST_FIRST}`,
    JSON.stringify(ids),
  );
}

export function getRunById(tx: Tx, id: string): Run {
  return selectRuns(tx, "r.id = ?", id)[0];
}

export interface RunBaseRow {
  base_commit: string | null;
  base_manifest: string | null;
  base_heads: string | null;
}

export function getRunBaseRow(tx: Tx, runId: string): RunBaseRow {
  return tx.db.get<RunBaseRow>("SELECT base_commit, base_manifest, base_heads FROM runs WHERE id = ?", runId)!;
}

export function findRun(tx: Tx, reference: string): Run {
  return getRunById(tx, resolveId(tx, { table: "runs", noun: "run", listCommand: citeCommand("run list") }, reference));
}

/** Returns when the task's first run started. The task must have a run. */
export function getFirstStartTime(tx: Tx, taskId: string): string {
  return tx.db.value("SELECT min(started_at) FROM runs WHERE task_id = ?", taskId)!;
}

export function findOpenRun(tx: Tx, taskId: string): Run | undefined {
  return selectRuns(tx, "r.task_id = ? AND r.status = 'running'", taskId)[0];
}

export function listOpenRuns(tx: Tx, projectId: string): Run[] {
  return selectRuns(tx, "r.project_id = ? AND r.status = 'running'", projectId);
}

export function listLatestRuns(tx: Tx, taskId: string, count: number): Run[] {
  const latestIdsSql = `SELECT id FROM runs r WHERE task_id = ? ${NEWEST_FIRST} LIMIT ?`;
  return selectRuns(tx, `r.id IN (${latestIdsSql})`, taskId, count);
}

/** Returns true if run has a `completed` event. A run can succeed without completing its task. */
export function hasCompletedTask(tx: Tx, run: Run): boolean {
  return !!tx.db.get(
    "SELECT 1 FROM events WHERE task_id = ? AND run_id = ? AND kind = 'completed'",
    run.task_id,
    run.id,
  );
}

export function toRunSummary({ lease_id: _lease, summary: _summary, ...run }: Run): RunSummary {
  return run;
}

export function checkRunRevision(run: Run, expected: number | undefined): void {
  checkRevision(
    `Run ${getShortId(run.id)}`,
    run.revision,
    expected,
    citeCommand("run show", { run_id: getShortId(run.id) }),
  );
}

export function requireRunning(run: Run, code: "invalid_transition" | "lease_invalid" = "invalid_transition"): void {
  if (run.status === "running") return;
  throw new IstokError(
    code,
    `Run ${getShortId(run.id)} has ended: it is ${run.status}.`,
    createHint`See the task's state with ${citeCommand("task show", { task_id: run.task_number })}; ${
      citeCommand("task start", { task_id: run.task_number })
    } opens a new run.`,
    { status: run.status },
  );
}

/** Renewing a lease does not change the run's revision, so a decision that rests on its expiry needs this check. */
export function requireStale(run: Run): void {
  if (run.stale || run.status !== "running") return;
  throw new IstokError(
    "revision_conflict",
    `Run ${getShortId(run.id)} is not stale: ${run.actor_name} holds its lease. Nothing was changed.`,
    createHint`Read it again with ${citeCommand("run show", { run_id: getShortId(run.id) })}.`,
  );
}
