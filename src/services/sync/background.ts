import { sleep } from "../../base/time.ts";
import { listSyncedProjectIds } from "../../domain/project/synced_projects.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { pullChanges } from "./pull.ts";
import { MAX_PUSH_ATTEMPTS } from "./push.ts";
import { type SyncSession, withSyncSession } from "./session.ts";
import { BACKGROUND_SESSION, exchangeChanges } from "./synchronize.ts";

/** Syncs every synced project, or with `onlyUnsent` those that have changes to send. Throws the first failure. */
export async function syncInBackground(context: ServiceContext, onlyUnsent: boolean): Promise<void> {
  const projectIds = await context.read((tx) => listSyncedProjectIds(tx, onlyUnsent));
  const outcomes = await Promise.allSettled(projectIds.map((id) => syncProjectInBackground(context, id, onlyUnsent)));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

/** Ends a session whose push has lost a race, and that is to wait for `delayMs`. */
class Backoff extends Error {
  constructor(readonly delayMs: number, readonly attempt: number) {
    super();
  }
}

/** Backs off without the mirror's lock, so that a claim on this machine does not wait for it. */
async function syncProjectInBackground(context: ServiceContext, projectId: string, onlyUnsent: boolean): Promise<void> {
  const queuePath = context.paths.getMirrorQueuePath(projectId);
  let backoff: Backoff | undefined;
  const backOff: SyncSession["backOff"] = (delayMs, attempt) => {
    if (delayMs > 0 && attempt < MAX_PUSH_ATTEMPTS) throw new Backoff(delayMs, attempt);
  };
  for (;;) {
    // One process waits behind a running sync, on behalf of all the writes that are made meanwhile.
    using queueLock = new DisposableStack();
    if (!queueLock.use(tryAcquireFileLock(queuePath))) return;
    try {
      return await withSyncSession(context, projectId, BACKGROUND_SESSION, async (session) => {
        queueLock.dispose();
        if (backoff) await pullChanges(session);
        return exchangeChanges({ ...session, backOff, lostAttemptCount: backoff?.attempt }, onlyUnsent);
      });
    } catch (error) {
      if (!(error instanceof Backoff)) throw error;
      backoff = error;
    }
    {
      using _queueLock = tryAcquireFileLock(queuePath);
      await sleep(backoff.delayMs, context.signal);
    }
    // A claim may have sent the changes meanwhile.
    if (!(await context.read((tx) => listSyncedProjectIds(tx, true))).includes(projectId)) return;
  }
}
