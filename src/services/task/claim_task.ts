import type { HintText } from "../../base/hints.ts";
import { formatCheckRequirement, listTaskChecks } from "../../domain/evidence/required_checks.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { listOpenFeedback } from "../../domain/review/reviews.ts";
import { type CallerCheckouts, moveRun } from "../../domain/run/leases.ts";
import { openRun, requireClaimable } from "../../domain/run/lifecycle.ts";
import { getRunById, type Run } from "../../domain/run/runs.ts";
import { saveSnapshot } from "../../domain/run/snapshots.ts";
import type { TaskEvent } from "../../domain/task/events.ts";
import { findTask, getTaskById, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { prepareSnapshot, type Snapshot, type SnapshotRequest } from "../context/snapshot.ts";
import type { TriggeredRules } from "../context/triggered_rules.ts";
import { saveRunDiff } from "../diff/task_change.ts";
import { loadEvidence } from "../evidence/checkout_state.ts";
import { captureRunBase } from "../run/checkouts.ts";
import { loadClaimWarnings } from "../run/claim_warnings.ts";
import { buildHandoffSummary, type HandoffSummary } from "../run/handoff_summary.ts";
import { requireWaitingRequest, type ServiceContext } from "../runtime/service_context.ts";
import { refreshMergeStatus } from "../submission/refresh_status.ts";
import type { Overlap } from "../worktree/overlaps.ts";
import { deliverClaim } from "./claim_delivery.ts";
import { loadClaimSync, type OfflineRequest, pullTaskForClaim } from "./synced_claim.ts";

export type ClaimPart = "task_text" | "handoff" | "snapshot";

/** The result of a claim: the task, its run and the context for working on it. */
export interface Claim extends TriggeredRules {
  task: Task;
  run: Run;
  resumed: boolean;
  /** The required checks' commands. */
  checks: string[];
  warnings: HintText[];
  /** The requested changes and merge failures since the task was last done. */
  feedback: TaskEvent[];
  /** Present if the run was resumed. */
  overlaps?: Overlap[];
  /** True if the caller asked for the task's own worktree, which is run.checkout. */
  worktree?: boolean;
  handoff: HandoffSummary | null;
  snapshot: Snapshot | null;
  /** The parts that an earlier response sent to this caller. */
  already_delivered: ClaimPart[];
}

export interface ClaimRequest extends SnapshotRequest, OfflineRequest {
  expected_revision?: number;
  /** Whether to claim the task in its own worktree. */
  worktree?: boolean;
  /** When resuming, also send the parts that the caller already has. */
  full?: boolean;
}

/** The checkout to claim a task in, and the checkouts that identify the caller's runs. */
export interface ClaimScope extends ProjectCheckout {
  callerCheckouts: CallerCheckouts;
}

/** `text` is the query for selecting context. `resolveTask` finds or creates the task in the claim's transaction. */
export interface ClaimTarget {
  text: Parameters<typeof prepareSnapshot>[2];
  resolveTask(tx: Tx): Task;
  staleRun?: Run;
  /** Whether `resolveTask` creates the task. */
  isNew?: boolean;
}

export async function claimExistingTask(
  context: ServiceContext,
  scope: ClaimScope,
  reference: string,
  request: ClaimRequest,
): Promise<Claim> {
  const pinnedReference = await pullTaskForClaim(context, scope.project.id, reference, request);
  const resolveTask = (tx: Tx): Task => findTask(tx, scope.project.id, pinnedReference, request.expected_revision);
  // Check claimability first, so that a claim that will be rejected does not wait for retrieval.
  const target = await context.read((tx) => {
    const text = resolveTask(tx);
    return { text, staleRun: requireClaimable(tx, text) };
  });
  // Earlier work that is merged by now is no part of the new attempt.
  await refreshMergeStatus(context, scope.project, [target.text.id]);
  return claimTask(context, scope, { ...target, resolveTask }, request);
}

/** Retrieves and scans first, so that the transaction that creates the run, lease and snapshot is short. */
export async function claimTask(
  context: ServiceContext,
  scope: ClaimScope,
  target: ClaimTarget,
  request: ClaimRequest,
): Promise<Claim> {
  const { snapshot, scan } = await prepareSnapshot(context, scope, target.text, request);
  const runBase = await captureRunBase(context, scope.checkout, scan);
  const previousEvidence = target.staleRun && await loadEvidence(context, target.staleRun);
  await saveRunDiff(context, target.staleRun, runBase);
  requireWaitingRequest(context);
  const { task, run, checks, feedback } = await writeClaim(context, scope.project.id, target, request, (tx, runId) => {
    const openedRun = openRun(tx, target.resolveTask(tx), runBase, previousEvidence, runId);
    const run = moveRun(tx, openedRun, scope.callerCheckouts);
    saveSnapshot(tx, run.id, snapshot);
    return { run, ...loadTaskAndChecks(tx, run) };
  });
  const [warnings, handoff] = await Promise.all([
    loadClaimWarnings(context, run, runBase.scan),
    buildHandoffSummary(context, task.id, run.id),
  ]);
  const claim = { task, run, resumed: false, checks, warnings, feedback, handoff, snapshot };
  return deliverClaim(context, { ...claim, new_rules: [], already_delivered: [] });
}

/** Runs `open` in a transaction. In a synced project, the remote must accept the claim first. */
async function writeClaim<Result extends Pick<Claim, "task" | "run">>(
  context: ServiceContext,
  projectId: string,
  { isNew }: ClaimTarget,
  request: ClaimRequest,
  open: (tx: Tx, runId?: string) => Result,
): Promise<Result> {
  const claimSync = await loadClaimSync(context, projectId, request);
  if (!claimSync) return context.write((tx) => open(tx));
  if (!isNew) return claimSync.claimExclusively(context, projectId, open);
  const result = await claimSync.claimNewTask(context, projectId, (tx) => open(tx));
  // Publishing the task may have renumbered it.
  return context.read((tx) => ({
    ...result,
    task: getTaskById(tx, result.task.id),
    run: getRunById(tx, result.run.id),
  }));
}

export function loadTaskAndChecks(tx: Tx, run: Run): Pick<Claim, "task" | "checks" | "feedback"> {
  return {
    task: getTaskById(tx, run.task_id),
    feedback: listOpenFeedback(tx, run.task_id),
    checks: listTaskChecks(tx, run.project_id, run.task_id).map(formatCheckRequirement),
  };
}
