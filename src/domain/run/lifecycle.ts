import { generateId } from "../../base/ids.ts";
import type { Tx } from "../../store/store.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { recordEvent } from "../task/events.ts";
import { refreshState } from "../task/state.ts";
import type { EvidenceSummary, Task } from "../task/tasks.ts";
import { requireOpen, requireUnblocked } from "../task/transitions.ts";
import { createLeaseColumns, createLeaseConflictError } from "./leases.ts";
import { saveManifest } from "./manifests.ts";
import { findOpenRun, getRunById, requireRunning, type Run, type RunStatus } from "./runs.ts";

/** The state of a checkout at claim time, against which the run's changes are computed. */
export interface RunBase {
  scan: Scan;
  commit: string | null;
  /** The commit of each worktree of the repository, by root, and of its latest branches, by ref name. */
  heads: Record<string, string | null>;
}

/** The fields of a run's evidence that have their own columns. The whole object is stored as JSON. */
export interface RunEvidence {
  run_id: string;
  level: EvidenceSummary["level"];
  fingerprint: string;
}

export interface RunOutcome {
  status: Exclude<RunStatus, "running">;
  summary: string;
  /** Absent when the run's checkout can no longer be read. */
  evidence?: RunEvidence;
}

/** Throws if task cannot be claimed. Returns the stale run that a claim would end, if there is one. */
export function requireClaimable(tx: Tx, task: Task, action: string = "claim"): Run | undefined {
  requireOpen(task, action, action === "claim" ? "task_not_ready" : "invalid_transition");
  requireUnblocked(tx, task, action);
  const run = findOpenRun(tx, task.id);
  if (run && run.expires_at! > tx.now && !run.stale) throw createLeaseConflictError(tx, run, action);
  return run;
}

/** Claims task. previousEvidence is the evidence of the stale run that the new run replaces. */
export function openRun(
  tx: Tx,
  task: Task,
  runBase: RunBase,
  previousEvidence?: RunEvidence,
  id: string = generateId(),
): Run {
  const staleRun = requireClaimable(tx, task);
  if (staleRun) {
    const summary = `Its lease expired, and ${tx.actor.name} claimed the task.`;
    endRun(tx, staleRun, { status: "abandoned", summary, evidence: previousEvidence });
  }
  const checkout = runBase.scan.root;
  tx.db.insert("runs", {
    id,
    project_id: task.project_id,
    task_id: task.id,
    status: "running",
    actor_id: tx.actor.id,
    actor_name: tx.actor.name,
    checkout,
    ...createLeaseColumns(tx, task.project_id),
    base_commit: runBase.commit,
    base_manifest: saveManifest(tx, runBase.scan),
    base_heads: JSON.stringify(runBase.heads),
    started_at: tx.now,
  });
  // The event has the run's ID, so that a claim that is rehearsed for the remote gives the same rows.
  recordEvent(tx, task.id, { id, kind: "claimed", runId: id, data: { checkout } });
  refreshState(tx, task.id);
  return getRunById(tx, id);
}

/** Pass shouldRecordEvent = false if another event, such as `completed`, already records the end of the run. */
export function endRun(
  tx: Tx,
  run: Run,
  { status, summary, ...outcome }: RunOutcome,
  shouldRecordEvent: boolean = true,
): Run {
  requireRunning(run);
  // Evidence is computed before the transaction, and another run may have claimed the task since.
  const evidence = outcome.evidence?.run_id === run.id ? outcome.evidence : undefined;
  tx.db.update("runs", run.id, {
    ...{ status, summary, ended_at: tx.now, revision: run.revision + 1 },
    ...{ lease_id: null, lease_ms: null, expires_at: null, holder: null, stale: 0 },
    evidence: evidence ? JSON.stringify(evidence) : null,
    evidence_level: status === "succeeded" ? evidence!.level : null,
    fingerprint: evidence?.fingerprint ?? null,
  });
  if (shouldRecordEvent) {
    recordEvent(tx, run.task_id, { kind: "run_ended", runId: run.id, body: summary, data: { status } });
  }
  refreshState(tx, run.task_id);
  return getRunById(tx, run.id);
}
