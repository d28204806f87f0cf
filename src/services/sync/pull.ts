import { getShortId } from "../../base/ids.ts";
import { endRun } from "../../domain/run/lifecycle.ts";
import { selectRuns } from "../../domain/run/runs.ts";
import type { Tx } from "../../store/store.ts";
import { ImportValidationError } from "../../sync/input/source.ts";
import type { ProjectLog } from "../../sync/log/project_log.ts";
import { mergeChanges } from "../../sync/merge/merge.ts";
import type { MergeResult } from "../../sync/merge/merge_state.ts";
import { type Batch, BATCH_FILE, parseBatch } from "../../sync/remote/batch.ts";
import { SyncError } from "../../sync/remote/errors.ts";
import type { Mirror } from "../../sync/remote/mirror.ts";
import { captureSyncedChanges, markUnpublished } from "../../sync/remote/outbox.ts";
import { updateRemoteState } from "../../sync/remote/remote_state.ts";
import { truncateToLine } from "../../text/format.ts";
import type { SyncSession } from "./session.ts";

/** Fetches the remote's ref and merges its new changes in one transaction. Returns the ref's commit. */
export async function pullChanges(session: SyncSession): Promise<string | null> {
  const { mirror, projectId } = session;
  const { tip: previousTip } = await session.readState();
  const tip = await mirror.fetch();
  session.isMirrorEmpty = false;
  if (!tip && previousTip) throw new SyncError("deleted", `${mirror.location} has been deleted.`);
  if (!tip || tip === previousTip) return tip;

  const newCommits = await mirror.listCommitsSince(previousTip, tip);
  const batches = await loadBatches(mirror, newCommits ?? (await mirror.listCommitsSince(null, tip))!);
  const isReplaced = !newCommits;
  const isRewrite = isReplaced && batches[0].isRewrite && !await mirror.hasCommonAncestor(previousTip!, tip);
  await session.write((log, tx) => {
    // All of the remote's changes are about to be marked as published, and the rest will be sent again.
    if (isReplaced) markUnpublished(log);
    mergeBatches(session, log, batches);
    updateRemoteState(tx, projectId, { tip });
    if (!isReplaced || isRewrite) return;
    const warning = `${mirror.location} was rewound or overwritten (found at ${tx.now}). ` +
      "Each machine sends again what it lacks.";
    updateRemoteState(tx, projectId, { warning });
    session.summary.warnings.push(warning);
  });
  // The replaced history may hold an erased secret.
  if (isReplaced) await mirror.prune(tip);
  return tip;
}

/** Reads the batches of `commits`. If `onDamage` is given, it is called for each invalid one, which is skipped. */
export async function loadBatches(
  mirror: Mirror,
  commits: string[],
  onDamage?: (error: SyncError) => void,
): Promise<Batch[]> {
  const batches: Batch[] = [];
  for await (const [commit, content] of mirror.readBatches(commits)) {
    const location = `commit ${commit.slice(0, 12)} of ${mirror.location}`;
    try {
      if (content) batches.push(parseBatch(content, location));
      else {throw new SyncError(
          "damaged",
          `The ${location} is not Istok's data: it has no ${BATCH_FILE} of valid size.`,
        );}
    } catch (error) {
      if (!onDamage || !(error instanceof SyncError) || error.failureCause !== "damaged") throw error;
      onDamage(error);
    }
  }
  return batches;
}

export function mergeBatches({ mirror, summary }: SyncSession, log: ProjectLog, batches: Batch[]): void {
  captureSyncedChanges(log);
  let result: MergeResult;
  try {
    result = mergeChanges(log, batches.values().flatMap(({ changes }) => changes), { source: "remote" });
  } catch (error) {
    if (!(error instanceof ImportValidationError)) throw error;
    const reason = truncateToLine(error.message, 300);
    throw new SyncError("damaged", `The data in ${mirror.location} is damaged: a change fits no row, since ${reason}.`);
  }
  cancelUnconfirmedClaims(log.tx);
  summary.received += result.receivedCount;
  summary.renumbered = summary.renumbered.concat(result.renumbered);
  summary.checks = summary.checks.concat(result.checks);
  summary.warnings = summary.warnings.concat(result.warnings);
}

/** Frees the tasks whose claim reached the remote although its command failed or was killed here. */
function cancelUnconfirmedClaims(tx: Tx): void {
  for (const run of selectRuns(tx, "r.id IN (SELECT run_id FROM sync_pending_claims)")) {
    const summary = `The claim of run ${getShortId(run.id)} was interrupted before any work began.`;
    if (run.status === "running") endRun(tx, run, { status: "cancelled", summary });
    tx.db.run("DELETE FROM sync_pending_claims WHERE run_id = ?", run.id);
  }
}
