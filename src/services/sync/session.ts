import { IstokError } from "../../base/errors.ts";
import { getProjectById } from "../../domain/project/projects.ts";
import type { Tx } from "../../store/store.ts";
import { ProjectLog } from "../../sync/log/project_log.ts";
import type { MergeResult } from "../../sync/merge/merge_state.ts";
import { SyncError } from "../../sync/remote/errors.ts";
import { getConnectionUrl, loadGitSettings } from "../../sync/remote/git_settings.ts";
import { Mirror, MirrorError } from "../../sync/remote/mirror.ts";
import {
  getLastError,
  type RemoteState,
  requireRemoteState,
  updateRemoteState,
} from "../../sync/remote/remote_state.ts";
import { acquireFileLock } from "../../system/fs/lock.ts";
import { registerCheckoutSecrets } from "../../system/secrets/sources.ts";
import { writeInBulk } from "../runtime/bulk_write.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface SessionOptions {
  /** Whether git may prompt on the terminal. There is then no timeout, since a person is waiting and can interrupt. */
  isInteractive: boolean;
  timeoutMs: number;
  /** The default is LIMITS.syncBytes. */
  maxFetchBytes?: number;
}

export interface SyncSummary extends Pick<MergeResult, "renumbered" | "checks" | "warnings"> {
  /** Numbers of changes. */
  sent: number;
  received: number;
}

/** Exclusive access to a project's mirror. */
export interface SyncSession {
  readonly context: ServiceContext;
  readonly projectId: string;
  readonly mirror: Mirror;
  readonly signal: AbortSignal | undefined;
  readonly summary: SyncSummary;
  /** Whether the mirror was just created, and so does not have the last synced commit. */
  isMirrorEmpty: boolean;
  /** How many races an earlier session has lost for the same purpose. */
  readonly lostAttemptCount?: number;
  /** Is called before the wait after attempt number `attempt` has lost a race. It may end the session by throwing. */
  backOff?(delayMs: number, attempt: number): void;
  readState(): Promise<RemoteState>;
  write<Result>(callback: (log: ProjectLog, tx: Tx) => Result): Promise<Result>;
}

/** Runs `callback` while no other process syncs the project. A SyncError is recorded for `sync status`. */
export async function withSyncSession<Result>(
  context: ServiceContext,
  projectId: string,
  options: SessionOptions,
  callback: (session: SyncSession) => Promise<Result>,
): Promise<Result> {
  const timeoutSignals = options.isInteractive ? [] : [AbortSignal.timeout(options.timeoutMs)];
  const signal = AbortSignal.any([...timeoutSignals, ...context.signal ? [context.signal] : []]);
  const readState = (): Promise<RemoteState> => context.read((tx) => requireRemoteState(tx, projectId));
  // A project that is not synced gets no lock file.
  await readState();
  using _lock = await lockSyncMirror(context, projectId, signal);
  const state = await readState();
  const { root } = await context.read((tx) => getProjectById(tx, projectId));
  registerCheckoutSecrets(root);
  const settings = await loadGitSettings(root);
  const mirror = new Mirror({
    directory: context.paths.getMirrorPath(projectId),
    ...{ url: getConnectionUrl(settings, state, root), displayUrl: state.url, ref: state.ref },
    ...{ root, settings, signal, isInteractive: options.isInteractive },
    maxFetchBytes: options.maxFetchBytes,
    oversizedCommit: getLastError(state)?.details.commit as string | undefined,
  });
  const summary: SyncSummary = { sent: 0, received: 0, renumbered: [], checks: [], warnings: [] };
  const write: SyncSession["write"] = (callback) =>
    writeInBulk(context, (tx) => callback(new ProjectLog(tx, projectId), tx));
  const runCallback = async (): Promise<Result> =>
    callback({ context, projectId, mirror, signal, summary, readState, write, isMirrorEmpty: await mirror.prepare() });
  try {
    return await runCallback().catch((error) => error instanceof MirrorError ? runCallback() : Promise.reject(error));
  } catch (error) {
    const isSyncFailure = error instanceof SyncError ||
      (error instanceof IstokError && error.code === "internal_error");
    if (isSyncFailure && !context.signal?.aborted) {
      await context.write((tx) => updateRemoteState(tx, projectId, { error: JSON.stringify(error.toReport()) }));
    }
    throw error;
  }
}

export async function lockSyncMirror(
  context: ServiceContext,
  projectId: string,
  signal: AbortSignal | undefined,
): Promise<Disposable> {
  try {
    return await acquireFileLock(context.paths.getMirrorLockPath(projectId), signal);
  } catch (error) {
    if (!signal?.aborted) throw error;
    throw new SyncError("timeout", "Another sync on this machine is still waiting for the remote.");
  }
}
