import { SyncError } from "../../sync/remote/errors.ts";
import { loadOutbox } from "../../sync/remote/outbox.ts";
import { updateRemoteState } from "../../sync/remote/remote_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { loadBatches, mergeBatches } from "./pull.ts";
import { pushLines, recordPush } from "./push.ts";
import { type SessionOptions, type SyncSession, type SyncSummary, withSyncSession } from "./session.ts";

/** Replaces the remote's ref with this machine's log, after merging whatever is intact there. */
export function repairRemote(
  context: ServiceContext,
  projectId: string,
  options: SessionOptions,
): Promise<SyncSummary> {
  return withSyncSession(context, projectId, options, async (session) => {
    const { mirror, summary } = session;
    let tip: string | null;
    try {
      tip = await mirror.fetch();
      if (tip) await mergeIntactBatches(session, tip);
    } catch (error) {
      if (!(error instanceof SyncError) || error.failureCause !== "too_large") throw error;
      summary.warnings.push(`Skipped: ${error.problem}`);
      tip = await mirror.loadRemoteTip() ?? null;
    }
    const outbox = await session.write((log) => loadOutbox(log, true));
    const { commit, rejection } = await pushLines(session, tip, outbox.lines, true);
    if (!commit) throw new SyncError("rejected", `The push to ${mirror.location} was rejected: ${rejection}`);
    await session.write((log, tx) => {
      recordPush(session, log, outbox, commit);
      updateRemoteState(tx, projectId, { warning: null, needs_rewrite: 0 });
    });
    await mirror.prune(commit);
    return summary;
  });
}

/** The machines that wrote a skipped change send it again, once they find that the ref lacks it. */
async function mergeIntactBatches(session: SyncSession, tip: string): Promise<void> {
  const { mirror, summary } = session;
  const skipDamage = (error: unknown): void => {
    if (!(error instanceof SyncError) || !["damaged", "too_large"].includes(error.failureCause)) throw error;
    summary.warnings.push(`Skipped: ${error.problem}`);
  };
  try {
    const { tip: previousTip } = await session.readState();
    const commits = await mirror.listCommitsSince(previousTip, tip) ?? await mirror.listCommitsSince(null, tip);
    for (const batch of await loadBatches(mirror, commits!, skipDamage)) {
      await session.write((log) => mergeBatches(session, log, [batch])).catch(skipDamage);
    }
  } catch (error) {
    skipDamage(error);
  }
}
