import { MINUTE, SECOND } from "../../base/time.ts";
import type { Tx } from "../../store/store.ts";
import { SyncError } from "../../sync/remote/errors.ts";
import { loadOutbox } from "../../sync/remote/outbox.ts";
import { requireRemoteState, updateRemoteState } from "../../sync/remote/remote_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { pullChanges } from "./pull.ts";
import { pushLines, recordPush, retryPush } from "./push.ts";
import { type SessionOptions, type SyncSession, type SyncSummary, withSyncSession } from "./session.ts";

/** For a request to a server, which must respond well within a client's timeout. */
export const REQUEST_SESSION: SessionOptions = { isInteractive: false, timeoutMs: 20 * SECOND };
export const BACKGROUND_SESSION: SessionOptions = { isInteractive: false, timeoutMs: 2 * MINUTE };

/** Returns the options for a command that a person or a script has started. */
export function getCommandSession({ canPrompt }: ServiceContext): SessionOptions {
  return { isInteractive: canPrompt, timeoutMs: 5 * MINUTE };
}

export function syncProject(context: ServiceContext, projectId: string, options: SessionOptions): Promise<SyncSummary> {
  return withSyncSession(context, projectId, options, async (session) => {
    const { warning } = await session.readState();
    await exchangeChanges(session);
    // A background sync has nobody to warn, so its warning is stored until this one has reported it.
    if (warning && (await session.readState()).warning === warning) {
      session.summary.warnings.push(warning);
      await context.write((tx) => updateRemoteState(tx, projectId, { warning: null }));
    }
    return session.summary;
  });
}

/**
 * Sends the unsent changes and merges the remote's. It pushes first: if that succeeds, the remote had nothing new.
 * With `skipsIdlePull`, a project that has nothing to send does not use the network.
 */
export async function exchangeChanges(session: SyncSession, skipsIdlePull: boolean = false): Promise<void> {
  try {
    await retryPush(session, createPusher(session, skipsIdlePull));
  } catch (error) {
    const isRewriteRejected = error instanceof SyncError && error.failureCause === "rejected" &&
      (await session.readState()).needs_rewrite > 0;
    if (!isRewriteRejected) throw error;
    await session.write((_log, tx) => abandonRewrite(session, tx));
    await retryPush(session, createPusher(session, skipsIdlePull));
  }
}

function createPusher(
  session: SyncSession,
  skipsIdlePull: boolean,
): (tip: string | null) => Promise<string | undefined> {
  const { projectId, mirror } = session;
  let isUpToDate = false;
  return async function tryPush(tip: string | null): Promise<string | undefined> {
    const { outbox, erasureCount } = await session.write((log, tx) => {
      const erasureCount = requireRemoteState(tx, projectId).needs_rewrite;
      const outbox = loadOutbox(log, erasureCount > 0);
      if (outbox.lines.length === 0 && isUpToDate) updateRemoteState(tx, projectId, { synced_at: tx.now, error: null });
      return { outbox, erasureCount };
    });
    // An empty project is pushed too, which creates the ref and shows that the remote accepts it.
    if (outbox.lines.length === 0 && tip) {
      if (isUpToDate || skipsIdlePull) return undefined;
      isUpToDate = true;
      // The merge may append repairs, which are then sent.
      return tryPush(await pullChanges(session));
    }
    const { commit, rejection } = await pushLines(session, tip, outbox.lines, erasureCount > 0);
    isUpToDate = true;
    if (!commit) return rejection;
    await session.write((log, tx) => {
      recordPush(session, log, outbox, commit);
      const sql = "UPDATE sync_remotes SET needs_rewrite = needs_rewrite - ? WHERE project_id = ?";
      tx.db.run(sql, erasureCount, projectId);
    });
    if (erasureCount > 0) await mirror.prune(commit);
    // One push in 256 on average.
    else if (commit.endsWith("00")) await mirror.compact();
    return undefined;
  };
}

/** For a remote that forbids forced pushes: the erasures are appended, so that the other machines still apply them. */
function abandonRewrite({ projectId, mirror, summary }: SyncSession, tx: Tx): void {
  const warning = `${mirror.location} did not let its history be replaced, so that history still holds an erased ` +
    "secret. Revoke the secret, or allow forced pushes and run `istok sync repair`.";
  tx.db.run("UPDATE sync_changes SET published = 0 WHERE project_id = ? AND content ->> 'erasures'", projectId);
  updateRemoteState(tx, projectId, { needs_rewrite: 0, warning });
  summary.warnings.push(warning);
}
