import { getCurrentTime } from "../../base/clock.ts";
import { sleep } from "../../base/time.ts";
import type { ProjectLog } from "../../sync/log/project_log.ts";
import { formatBatches } from "../../sync/remote/batch.ts";
import { SyncError } from "../../sync/remote/errors.ts";
import { markPublished, type Outbox } from "../../sync/remote/outbox.ts";
import { updateRemoteState } from "../../sync/remote/remote_state.ts";
import { pullChanges } from "./pull.ts";
import type { SyncSession } from "./session.ts";

/** A rejection that leaves the ref unchanged can be a lock that another push holds, so it is retried this often. */
const MAX_UNEXPLAINED_REJECTIONS = 3;
/** Git's reasons for a ref that moved before the push or during it. */
const LOST_RACE_PATTERN = /stale info|but expected|incorrect old value/;
export const MAX_PUSH_ATTEMPTS = 40;
const MAX_BACKOFF_FACTOR = 8;
/** The backoff stops growing after this many attempts. */
export const MAX_BACKOFF_ATTEMPTS = Math.log2(MAX_BACKOFF_FACTOR) + 1;

/** A commit that the remote has accepted, or the reason why it has not. */
export type PushOutcome = { commit: string; rejection?: undefined } | { commit?: undefined; rejection: string };

/** Appends `lines` to the remote's ref if it is still at `tip`. With `isRewrite`, they replace its history. */
export async function pushLines(
  { mirror, context }: SyncSession,
  tip: string | null,
  lines: string[],
  isRewrite: boolean = false,
): Promise<PushOutcome> {
  const batches = formatBatches(lines, isRewrite);
  const commit = await mirror.createCommits(isRewrite ? null : tip, batches, getCurrentTime(context.clock));
  const rejection = await mirror.push(commit, tip);
  if (rejection !== undefined) return { rejection };
  if (await mirror.loadRemoteTip() === commit) return { commit };
  // Another machine may have pushed on top of it already.
  const laterTip = await mirror.fetch();
  if (laterTip && await mirror.listCommitsSince(commit, laterTip)) return { commit };
  throw new SyncError("unverified", `The push was reported as complete, but ${mirror.location} does not have it.`);
}

export function recordPush({ summary }: SyncSession, log: ProjectLog, outbox: Outbox, commit: string): void {
  markPublished(log, outbox);
  updateRemoteState(log.tx, log.projectId, { tip: commit, synced_at: log.tx.now, error: null });
  summary.sent += outbox.lines.length;
}

/**
 * Returns the time to wait before pulling, after attempt number `attempt` (from 1) took `attemptMs` and lost to another
 * push. The first retry is immediate. Later ones are spread over a window that grows with the latency and the contention.
 */
export function computeBackoffMs(attempt: number, attemptMs: number, random: number): number {
  return random * attemptMs * Math.min(2 ** (attempt - 1) - 1, MAX_BACKOFF_FACTOR);
}

/**
 * Calls `tryPush` with the last synced commit until it returns no rejection, pulling after each rejection.
 * A push is a compare-and-swap of the ref, so of the machines that race, exactly one wins.
 */
export async function retryPush(
  session: SyncSession,
  tryPush: (tip: string | null) => Promise<string | undefined>,
): Promise<void> {
  let { tip } = await session.readState();
  const { lostAttemptCount = 0 } = session;
  if (session.isMirrorEmpty || !tip) tip = await pullChanges(session);
  for (let attempt = lostAttemptCount + 1, unexplainedCount = 0; attempt <= MAX_PUSH_ATTEMPTS; attempt++) {
    const startedAt = performance.now();
    const rejection = await tryPush(tip);
    if (rejection === undefined) return;
    const delayMs = computeBackoffMs(attempt, performance.now() - startedAt, Math.random());
    if (LOST_RACE_PATTERN.test(rejection)) session.backOff?.(delayMs, attempt);
    await sleep(delayMs, session.signal);
    const previousTip = tip;
    tip = await pullChanges(session);
    unexplainedCount = tip === previousTip ? unexplainedCount + 1 : 0;
    if (unexplainedCount === MAX_UNEXPLAINED_REJECTIONS) {
      throw new SyncError("rejected", `The push to ${session.mirror.location} was rejected: ${rejection}`);
    }
  }
  const problem = `Other machines pushed to ${session.mirror.location} first, ${MAX_PUSH_ATTEMPTS} times in a row.`;
  throw new SyncError("contention", problem);
}
