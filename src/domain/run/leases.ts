import { parseLeaseHolderId } from "../../base/actor.ts";
import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint, type Hint, type HintText } from "../../base/hints.ts";
import { generateId, getShortId } from "../../base/ids.ts";
import { addMilliseconds, formatRelativeTime } from "../../base/time.ts";
import type { SqlValue } from "../../store/database.ts";
import type { Tx } from "../../store/store.ts";
import { isProcessAlive } from "../../system/process/identity.ts";
import { truncateToLine } from "../../text/format.ts";
import { getProjectConfig } from "../project/config.ts";
import { type NewEvent, recordEvent } from "../task/events.ts";
import { refreshState } from "../task/state.ts";
import { getRunById, requireRunning, type Run, selectRuns } from "./runs.ts";

/** The checkout containing the caller's cwd, and the checkout given by --dir. */
export interface CallerCheckouts {
  cwdCheckout?: string;
  explicitCheckout?: string;
}

/** The columns of a new lease for the transaction's actor. */
export function createLeaseColumns(tx: Tx, projectId: string): Record<string, SqlValue> {
  const config = getProjectConfig(tx, projectId);
  const leaseMs = tx.actor.process ? config.lease_mcp : config.lease_cli;
  return {
    lease_id: generateId(),
    lease_ms: leaseMs,
    expires_at: addMilliseconds(tx.now, leaseMs),
    holder: tx.actor.process ?? null,
    stale: 0,
  };
}

/** Returns true if tx.actor may act on run without passing its lease ID. `checkouts` are the caller's checkouts. */
export function isRunOwner(tx: Tx, run: Run, checkouts: (string | undefined)[]): boolean {
  // An imported run has no lease: its owner is on another machine.
  if (run.status !== "running" || !run.lease_id || run.actor_id !== tx.actor.id) return false;
  const holder = getLeaseHolder(tx, run);
  if (holder) return holder === tx.actor.process || canInheritLease(tx, holder);
  return !tx.actor.process && checkouts.includes(run.checkout);
}

/** Returns true if the process of `holder` has exited, unless `holder` and tx.actor are different conversations. */
function canInheritLease(tx: Tx, holder: string): boolean {
  const { processIdentity, handle } = parseLeaseHolderId(holder);
  const callerHandle = parseLeaseHolderId(tx.actor.process ?? "").handle;
  return (!handle || !callerHandle || handle === callerHandle) && !isProcessAlive(processIdentity);
}

/** Returns the open runs whose holder is tx.actor.process, newest first. */
export function listHeldRuns(tx: Tx): Run[] {
  return selectRuns(tx, "r.holder = ? AND r.status = 'running'", tx.actor.process ?? null);
}

/**
 * Like isRunOwner, but run.checkout also counts as the caller's if explicitCheckout is set (the work has moved there)
 * or if cwdCheckout equals named_from, the checkout from which the caller last passed --dir.
 */
export function canContinueRun(tx: Tx, run: Run, { cwdCheckout, explicitCheckout }: CallerCheckouts): boolean {
  const targetsRunCheckout = explicitCheckout ||
    (cwdCheckout && cwdCheckout === tx.db.value("SELECT named_from FROM runs WHERE id = ?", run.id));
  return isRunOwner(tx, run, [targetsRunCheckout ? run.checkout : cwdCheckout]);
}

/** Continues run and moves it to explicitCheckout if the caller owns it. Otherwise returns undefined. */
export function continueRunIfOwned(tx: Tx, run: Run | undefined, callerCheckouts: CallerCheckouts): Run | undefined {
  return run && canContinueRun(tx, run, callerCheckouts)
    ? moveRun(tx, continueRun(tx, run), callerCheckouts)
    : undefined;
}

/**
 * Returns the caller's open runs, newest first. A run whose server has exited is included only if it is in checkout,
 * because it may belong to another session with the same actor ID.
 */
export function listOwnRuns(tx: Tx, projectId: string, checkout: string): Run[] {
  return selectRuns(tx, "r.project_id = ? AND r.actor_id = ? AND r.status = 'running'", projectId, tx.actor.id)
    .filter((run) =>
      isRunOwner(tx, run, [checkout]) && (run.checkout === checkout || getLeaseHolder(tx, run) === tx.actor.process)
    );
}

/** Returns the server process that holds the lease, or null for a CLI lease. */
export function getLeaseHolder(tx: Tx, run: Run): string | null {
  return tx.db.value("SELECT holder FROM runs WHERE id = ?", run.id) ?? null;
}

/** Extends the lease, even if it has expired. Does not increment the run's revision. */
export function renewLease(tx: Tx, runId: string): void {
  const sql = "SELECT task_id, lease_ms FROM runs WHERE id = ? AND status = 'running' AND lease_ms IS NOT NULL";
  const lease = tx.db.get<{ task_id: string; lease_ms: number }>(sql, runId);
  if (!lease) return;
  tx.db.update("runs", runId, { expires_at: addMilliseconds(tx.now, lease.lease_ms), stale: 0 });
  refreshState(tx, lease.task_id);
}

/** Renews the lease of the caller's run, or replaces the lease if its holder process has exited. */
export function continueRun(tx: Tx, run: Run): Run {
  if (getLeaseHolder(tx, run) !== (tx.actor.process ?? null)) return replaceLease(tx, run, { kind: "resumed" });
  renewLease(tx, run.id);
  return getRunById(tx, run.id);
}

export function recoverRun(tx: Tx, run: Run, reason: string, force: boolean): Run {
  requireRunning(run);
  const shortRunId = getShortId(run.id);
  // A synced run has no checkout here, and taking its lease would bypass the remote.
  if (run.actor_id !== tx.actor.id || !run.checkout) {
    const hint = createHint`Wait for its lease to expire and claim the task, or end it with ${
      citeCommand("run abandon", { run_id: shortRunId })
    }.`;
    throw new IstokError(
      "forbidden",
      `Cannot recover run ${shortRunId}: it belongs to ${
        truncateToLine(run.actor_name + (run.machine ? ` on ${run.machine}` : ""), 160)
      }.`,
      hint,
    );
  }
  if (!run.stale && !force) {
    throw new IstokError(
      "active_run_exists",
      `Cannot recover run ${shortRunId}: its lease is live until ${run.expires_at}.`,
      createHint`${citeCommand("run show", { run_id: shortRunId })} prints that lease. To replace it, add ${
        citeArgument("force")
      }.`,
    );
  }
  return replaceLease(tx, run, { kind: "recovered", body: reason });
}

export function moveRun(tx: Tx, run: Run, { cwdCheckout, explicitCheckout: checkout }: CallerCheckouts): Run {
  if (!checkout) return run;
  if (cwdCheckout !== checkout || checkout !== run.checkout) {
    tx.db.update("runs", run.id, { checkout, named_from: cwdCheckout ?? null });
  }
  if (checkout === run.checkout) return run;
  recordEvent(tx, run.task_id, { kind: "moved", runId: run.id, data: { checkout } });
  return { ...run, checkout };
}

/** Throws if run has ended or its lease_id is not `lease`. */
export function requireLease(run: Run, lease: string | null): void {
  requireRunning(run, run.status === "abandoned" ? "lease_invalid" : "invalid_transition");
  if (lease?.toLowerCase() === run.lease_id) return;
  const shortRunId = getShortId(run.id);
  throw new IstokError(
    "lease_invalid",
    lease ? `lease_id does not match the current lease of run ${shortRunId}.` : `Run ${shortRunId} requires lease_id.`,
    createHint`If the run is yours, ${citeCommand("run show", { run_id: shortRunId })} prints the lease to pass as ${
      citeArgument("lease_id")
    }; ${citeCommand("run recover", { run_id: shortRunId, reason: "Lost the lease" })} replaces it.`,
  );
}

/** Rereads run. Throws if it has ended or its lease_id or checkout has changed since the caller read it. */
export function requireUnchangedLease(tx: Tx, run: Run): Run {
  const current = getRunById(tx, run.id);
  requireLease(current, run.lease_id);
  if (current.checkout === run.checkout) return current;
  const message = `Run ${getShortId(run.id)} moved to ${current.checkout} meanwhile.`;
  throw new IstokError(
    "revision_conflict",
    message,
    createHint`Repeat this, with ${citeArgument("dir")} naming the checkout that holds the work.`,
  );
}

/** Creates an error that names the lease holder and expiry time. `action` completes "Cannot … task 12". */
export function createLeaseConflictError(
  tx: Tx,
  run: Run,
  action: string,
  code: "active_run_exists" | "lease_invalid" = "active_run_exists",
): IstokError {
  const { id, actor_id, actor_name, machine, checkout, expires_at, task_number } = run;
  const sessionPrefix = actor_id === tx.actor.id && !isRunOwner(tx, run, [checkout]) ? "another session of " : "";
  const expiryText = `until ${expires_at} (${formatRelativeTime(expires_at!, Date.parse(tx.now))})`;
  return new IstokError(
    code,
    `Cannot ${action} task ${task_number}: ${sessionPrefix}${truncateToLine(actor_name, 80)} holds it ${expiryText}, ${
      machine ? `on ${truncateToLine(machine, 80)}` : `in ${checkout}`
    }.`,
    buildLeaseConflictHint(tx, run),
    { run_id: id, actor_id, actor_name, expires_at, checkout, machine },
  );
}

/** Whether the server that holds the lease has exited. */
export function isLeaseHolderDead(tx: Tx, run: Run): boolean {
  const holder = getLeaseHolder(tx, run);
  return !!holder && !isProcessAlive(parseLeaseHolderId(holder).processIdentity);
}

/** Formats the `run abandon` command for hints; it releases the run's task immediately. */
export function formatAbandonCommand({ id, revision }: Run): Hint {
  return citeCommand("run abandon", { run_id: getShortId(id), expected_revision: revision, reason: "Nobody is on it" });
}

function buildLeaseConflictHint(tx: Tx, run: Run): HintText {
  const { id, checkout, task_number } = run;
  if (isRunOwner(tx, run, [checkout])) {
    return createHint`If that run is yours, go on with ${
      citeCommand("task start", { task_id: task_number })
    } there, or move it here with ${citeCommand("run heartbeat", { task_id: task_number, dir: "." })}.`;
  }
  if (isLeaseHolderDead(tx, run)) {
    const actionText = tx.actor.kind === "agent" ? "ask the user to free" : "free";
    return createHint`That agent has exited. Wait for its lease to end, or ${actionText} the task with ${
      formatAbandonCommand(run)
    }.`;
  }
  return createHint`Take other work with ${citeCommand("task start", { next: true })}, or see the run with ${
    citeCommand("run show", { run_id: getShortId(id) })
  }.`;
}

function replaceLease(tx: Tx, run: Run, event: NewEvent): Run {
  tx.db.update("runs", run.id, { ...createLeaseColumns(tx, run.project_id), revision: run.revision + 1 });
  recordEvent(tx, run.task_id, { ...event, runId: run.id });
  refreshState(tx, run.task_id);
  return getRunById(tx, run.id);
}
