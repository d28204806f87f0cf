import { IstokError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { generateId } from "../../base/ids.ts";
import { withRollback } from "../../store/savepoint.ts";
import type { Tx } from "../../store/store.ts";
import { captureChanges, iteratePendingChanges } from "../../sync/log/capture.ts";
import { SyncError } from "../../sync/remote/errors.ts";
import { loadOutbox } from "../../sync/remote/outbox.ts";
import { getLastError, updateRemoteState } from "../../sync/remote/remote_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { pullChanges } from "./pull.ts";
import { MAX_BACKOFF_ATTEMPTS, pushLines, recordPush, retryPush } from "./push.ts";
import { type SessionOptions, type SyncSession, withSyncSession } from "./session.ts";
import { exchangeChanges, REQUEST_SESSION } from "./synchronize.ts";

const PUSH_FAILURE_CAUSES: unknown[] = ["rejected", "unverified", "contention"];

/**
 * A request that loses its task tries the next ready one, as do the other losers. Its backoff continues, since they
 * would otherwise collide again at once.
 */
const lostAttemptCounts = new WeakMap<ServiceContext, number>();

/** Opens the run `runId`, or throws if the task cannot be claimed. It must write only to the database. */
export type RunOpener<Result> = (tx: Tx, runId: string) => Result;

/** Merges the remote's changes, so that a claim is judged on the current state. */
export async function pullBeforeClaim(context: ServiceContext, projectId: string): Promise<void> {
  await withClaimSession(context, projectId, async (session) => {
    await pullChanges(session);
    // The claim may end here, and `sync status` must not show a failure that this pull has disproved.
    const lastError = getLastError(await session.readState());
    if (!lastError || lastError.code !== "sync_failed" || PUSH_FAILURE_CAUSES.includes(lastError.details.cause)) return;
    await session.write((_log, tx) => updateRemoteState(tx, projectId, { error: null }));
  });
}

/**
 * Claims a task on the remote, and only then here, so that a claim that loses leaves no trace. The changes to push
 * come from running `open` in a savepoint that is rolled back.
 */
export function claimExclusively<Result>(
  context: ServiceContext,
  projectId: string,
  open: RunOpener<Result>,
): Promise<Result> {
  return withClaimSession(context, projectId, async (session) => {
    let result: Result;
    const lostAttemptCount = lostAttemptCounts.get(context);
    const backOff = (_delayMs: number, attempt: number): void =>
      void lostAttemptCounts.set(context, Math.min(attempt, MAX_BACKOFF_ATTEMPTS));
    await retryPush({ ...session, lostAttemptCount, backOff }, async (tip) => {
      const runId = generateId();
      const { outbox, claimChanges, now } = await session.write((log, tx) => {
        const outbox = loadOutbox(log, false);
        const claimChanges = withRollback(tx, () => {
          open(tx, runId);
          // Other rows get new IDs on each call of `open`, so they are sent by the next sync.
          return [...iteratePendingChanges(log)].filter(({ table, row }) => table === "runs" || row === runId);
        });
        tx.db.insert("sync_pending_claims", { run_id: runId });
        return { outbox, claimChanges, now: tx.now };
      });
      const lines = [...outbox.lines, ...claimChanges.map((change) => JSON.stringify(change))];
      const { commit, rejection } = await pushLines(session, tip, lines);
      await session.write((log, tx) => {
        tx.db.run("DELETE FROM sync_pending_claims WHERE run_id = ?", runId);
        if (!commit) return;
        recordPush(session, log, outbox, commit);
        for (const change of claimChanges) log.saveChange(change, true);
        result = open({ ...tx, now }, runId);
        captureChanges(log);
      });
      return rejection;
    });
    lostAttemptCounts.delete(context);
    return result!;
  });
}

/** Runs `open`, which creates a task and claims it, and publishes both, which settles the task's number. */
export function claimNewTask<Result>(
  context: ServiceContext,
  projectId: string,
  open: (tx: Tx) => Result,
): Promise<Result> {
  return withClaimSession(context, projectId, async (session) => {
    // Nothing is merged yet, since the numbers in the new task's fields mean the tasks that have them now.
    await session.mirror.fetch();
    const result = await context.write(open);
    // If this fails, the claim is exclusive all the same: no other machine knows the task.
    await exchangeChanges(session).catch((error) => error instanceof SyncError || Promise.reject(error));
    return result;
  });
}

async function withClaimSession<Result>(
  context: ServiceContext,
  projectId: string,
  callback: (session: SyncSession) => Promise<Result>,
): Promise<Result> {
  try {
    return await withSyncSession(context, projectId, getClaimSession(context), callback);
  } catch (error) {
    if (!(error instanceof SyncError)) throw error;
    throw new IstokError(
      error.code,
      `Cannot claim the task, since a claim needs the remote. ${error.problem}`,
      createHint`${error.structuredHint} Or add ${
        citeArgument("offline")
      }, and risk that another machine takes the same task.`,
      error.details,
    );
  }
}

function getClaimSession({ actor, canPrompt }: ServiceContext): SessionOptions {
  return { ...REQUEST_SESSION, isInteractive: canPrompt && actor.kind === "person" };
}
