import {
  type CallerCheckouts,
  canContinueRun,
  continueRun,
  continueRunIfOwned,
  createLeaseConflictError,
  getLeaseHolder,
  moveRun,
  renewLease,
  requireLease,
} from "../../domain/run/leases.ts";
import { getRunById, type Run } from "../../domain/run/runs.ts";
import type { Tx } from "../../store/store.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** A run to change, and the caller's proof that it holds the lease. */
export interface RunTarget {
  runId: string;
  leaseId: string | undefined;
  /** Whether the caller named the run by its ID and not by its task. */
  isNamedById: boolean;
  callerCheckouts: CallerCheckouts;
}

/** Returns the target run after verifying that the caller holds its lease. Moves it to the `--dir` checkout. */
export function requireLeasedRun(
  context: ServiceContext,
  target: RunTarget,
  validateRun?: (run: Run) => void,
): Promise<Run> {
  return withLeasedRun(context, target, (_tx, run) => run, validateRun);
}

/** Runs `callback` in the transaction that verifies the lease, so that an error also rolls back the run's move. */
export function withLeasedRun<Result>(
  context: ServiceContext,
  target: RunTarget,
  callback: (tx: Tx, run: Run) => Result,
  validateRun?: (run: Run) => void,
): Promise<Result> {
  const { runId: id, callerCheckouts } = target;
  return context.write((tx) => {
    const run = getRunById(tx, id);
    requireLeaseHolder(tx, run, target);
    validateRun?.(run);
    if (target.leaseId) renewLease(tx, id);
    return callback(tx, moveRun(tx, target.leaseId ? getRunById(tx, id) : continueRun(tx, run), callerCheckouts));
  });
}

/**
 * Returns the target run, for adding an artifact or a validation. `target.leaseId` is optional, but must match if given.
 * Renews the lease if the caller owns the run.
 */
export function findRunToAnnotate(
  context: ServiceContext,
  target: RunTarget,
): Promise<Run> {
  if (target.leaseId) return requireLeasedRun(context, target);
  const { runId: id, callerCheckouts } = target;
  return context.write((tx) => continueRunIfOwned(tx, getRunById(tx, id), callerCheckouts) ?? getRunById(tx, id));
}

function requireLeaseHolder(
  tx: Tx,
  run: Run,
  { leaseId, isNamedById, callerCheckouts }: RunTarget,
): void {
  // An MCP server stores the leases that it issued. In the CLI, only --task implies the lease.
  const isLeaseImplied = !leaseId && run.status === "running" && (!isNamedById || getLeaseHolder(tx, run) !== null);
  if (!isLeaseImplied) return requireLease(run, leaseId ?? null);
  if (!canContinueRun(tx, run, callerCheckouts)) throw createLeaseConflictError(tx, run, "work on", "lease_invalid");
}
