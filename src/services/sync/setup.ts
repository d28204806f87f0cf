import { IstokError, UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { BRANCH_NAME_PATTERN } from "../../domain/project/config.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { Tx } from "../../store/store.ts";
import { captureChanges } from "../../sync/log/capture.ts";
import { ProjectLog } from "../../sync/log/project_log.ts";
import { clearDirtyRows, updateTracking } from "../../sync/log/tracking.ts";
import { getSyncHint, SyncError } from "../../sync/remote/errors.ts";
import { loadGitSettings, type RemoteAddress, resolveRemoteAddress } from "../../sync/remote/git_settings.ts";
import { markUnpublished } from "../../sync/remote/outbox.ts";
import { DEFAULT_REF, findRemoteState, type RemoteState, updateRemoteState } from "../../sync/remote/remote_state.ts";
import { removeIfPresent } from "../../system/fs/files.ts";
import { truncateToLine } from "../../text/format.ts";
import { writeInBulk } from "../runtime/bulk_write.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { lockSyncMirror, type SessionOptions, type SyncSummary } from "./session.ts";
import { syncProject } from "./synchronize.ts";

export interface SyncTarget extends RemoteAddress {
  ref: string;
}

/** Resolves the arguments of `sync enable`. A relative path in `remote` is resolved against `directory`. */
export async function resolveSyncTarget(
  checkout: ProjectCheckout["checkout"],
  { remote = "origin", branch }: { remote?: string; branch?: string },
  directory: string,
): Promise<SyncTarget> {
  if (branch !== undefined && !BRANCH_NAME_PATTERN.test(branch)) {
    const hint = createHint`Give a name such as ${citeArgument("branch", "istok-sync")}.`;
    throw new UsageError(`"${truncateToLine(branch, 80)}" is not a valid branch name.`, hint, { field: "branch" });
  }
  const address = resolveRemoteAddress(await loadGitSettings(checkout), remote, checkout, directory);
  return { ...address, ref: branch ? `refs/heads/${branch}` : DEFAULT_REF };
}

/** Enables sync and runs the first one. If that fails, the project keeps the target that it had, or none. */
export async function enableSync(
  context: ServiceContext,
  projectId: string,
  target: SyncTarget,
  options: SessionOptions,
): Promise<SyncSummary> {
  const previous = await replaceTarget(context, projectId, target);
  try {
    return await syncProject(context, projectId, options);
  } catch (error) {
    await replaceTarget(context, projectId, previous?.state, { progress: previous, isRollback: true });
    if (!(error instanceof SyncError)) throw error;
    const branch = target.ref === DEFAULT_REF ? undefined : target.ref.slice("refs/heads/".length);
    const retryCommand = citeCommand("sync enable", { remote: target.name ?? target.url, ...branch && { branch } });
    throw new IstokError(error.code, error.message, getSyncHint(error.failureCause, retryCommand), error.details);
  }
}

/** Stops syncing. The log stays, so that enabling it again continues where this left off. */
export async function disableSync(context: ServiceContext, projectId: string): Promise<void> {
  await replaceTarget(context, projectId, undefined);
}

/** How far a project was synced with a target. */
interface SyncProgress {
  state: RemoteState;
  /** The remote had the changes up to this position, except `unpublishedSeqs`. */
  lastSeq: number;
  unpublishedSeqs: number[];
}

/**
 * Sets the project's target, and returns the progress with the previous one. Without `progress`, the next sync reads all
 * of the target. A rollback also runs after the caller has cancelled.
 */
export async function replaceTarget(
  context: ServiceContext,
  projectId: string,
  target: SyncTarget | undefined,
  { progress, isRollback }: { progress?: SyncProgress; isRollback?: boolean } = {},
): Promise<SyncProgress | undefined> {
  using _lock = await lockSyncMirror(context, projectId, isRollback ? undefined : context.signal);
  const previous = await writeInBulk(context, (tx) => {
    const previous = findProgress(new ProjectLog(tx, projectId));
    tx.db.run("DELETE FROM sync_remotes WHERE project_id = ?", projectId);
    clearDirtyRows(tx, projectId);
    if (target) addTarget(tx, projectId, target);
    else updateTracking(tx);
    if (progress) restoreProgress(tx, projectId, progress);
    return previous;
  });
  removeIfPresent(context.paths.getMirrorPath(projectId));
  return previous;
}

function findProgress(log: ProjectLog): SyncProgress | undefined {
  const state = findRemoteState(log.tx, log.projectId);
  const sql = "SELECT seq FROM sync_changes WHERE project_id = ? AND published = 0";
  return state && { state, lastSeq: log.findLastSeq(), unpublishedSeqs: log.tx.db.values(sql, log.projectId) };
}

function restoreProgress(tx: Tx, projectId: string, { state, lastSeq, unpublishedSeqs }: SyncProgress): void {
  updateRemoteState(tx, projectId, state);
  tx.db.run(
    "UPDATE sync_changes SET published = 1 WHERE project_id = ? AND seq <= ? AND seq NOT IN (SELECT value FROM json_each(?))",
    ...[projectId, lastSeq, JSON.stringify(unpublishedSeqs)],
  );
}

function addTarget(tx: Tx, projectId: string, { name, url, ref }: SyncTarget): void {
  const sql = `SELECT p.name FROM sync_remotes JOIN projects p ON p.id = project_id WHERE url = ? AND ref = ?`;
  const otherName = tx.db.value<string>(sql, url, ref);
  if (otherName) {
    throw new IstokError(
      "invalid_argument",
      `Project "${otherName}" on this machine is already synced with ${ref} at ${url}.`,
      createHint`For another checkout of it, use \`git worktree add\`. For another project in the same repository, use ${
        citeCommand("sync enable", { branch: "NAME" })
      }.`,
    );
  }
  tx.db.insert("sync_remotes", { project_id: projectId, name, url, ref });
  updateTracking(tx);
  const log = new ProjectLog(tx, projectId);
  captureChanges(log, { isFull: true });
  markUnpublished(log);
}
