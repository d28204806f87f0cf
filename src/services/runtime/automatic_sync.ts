import type { Actor } from "../../base/actor.ts";
import { MINUTE, parseDuration, SECOND } from "../../base/time.ts";
import { listSyncedProjectIds } from "../../domain/project/synced_projects.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { startBackgroundCommand } from "./background_command.ts";
import type { StoreConnection } from "./store_connection.ts";

// Every command that writes loads this module, so the sync itself runs in another process.

const DEFAULT_PULL_INTERVAL_MS = 30 * SECOND;
const MAX_POLL_INTERVAL_MS = 2 * SECOND;
const MAX_RETRY_DELAY_MS = 2 * MINUTE;
const READER: Actor = { id: "istok", name: "istok", kind: "person" };

/** Starts a process that pushes the unsent changes, if there are any. The process outlives this one. */
export async function startBackgroundPush(
  connection: StoreConnection,
  getSelfCommand?: () => string[],
): Promise<void> {
  if (!connection.isOpen || getPullIntervalMs() === undefined) return;
  const projectIds = await findSyncedProjectIds(connection, true);
  if (projectIds.length === 0) return;
  const { tryAcquireFileLock } = await import("../../system/fs/lock.ts");
  // A process that holds the queue has yet to read the changes, so it sends these too.
  const isQueueFree = (projectId: string): boolean => {
    using lock = tryAcquireFileLock(connection.paths.getMirrorQueuePath(projectId));
    return !!lock;
  };
  try {
    if (projectIds.some(isQueueFree)) spawnSync(connection, "push", getSelfCommand?.());
  } catch {
    // The write has succeeded, and `sync status` shows that it is unsent.
  }
}

/**
 * Keeps the synced projects up to date until `signal` aborts: pushes soon after each write, and pulls at an interval.
 * A long-running process calls it once. A failure is recorded for `sync status`, and delays the next attempt.
 */
export async function runSyncLoop(
  connection: StoreConnection,
  signal: AbortSignal,
  { pulls = true }: { pulls?: boolean } = {},
): Promise<void> {
  const intervalMs = getPullIntervalMs();
  if (intervalMs === undefined) return;
  const pollIntervalMs = Math.min(intervalMs, MAX_POLL_INTERVAL_MS);
  let [delayMs, msUntilPull] = [pollIntervalMs, 0];
  for (;;) {
    await connection.clock.sleep(delayMs, signal);
    if (signal.aborted) return;
    msUntilPull -= delayMs;
    const isPullDue = pulls && msUntilPull <= 0;
    if ((await findSyncedProjectIds(connection, !isPullDue)).length === 0) continue;
    if (isPullDue) msUntilPull = intervalMs;
    const hasSucceeded = (await spawnSync(connection, isPullDue ? "all" : "push")?.status)?.success;
    delayMs = hasSucceeded ? pollIntervalMs : Math.min(2 * delayMs, 4 * intervalMs, MAX_RETRY_DELAY_MS);
  }
}

/** Returns undefined if ISTOK_SYNC_INTERVAL is `off`. */
function getPullIntervalMs(): number | undefined {
  const setting = Deno.env.get("ISTOK_SYNC_INTERVAL")?.trim().toLowerCase();
  if (setting === "off") return undefined;
  const intervalMs = parseDuration(setting ?? "");
  return intervalMs > 0 ? intervalMs : DEFAULT_PULL_INTERVAL_MS;
}

/** Opens no store that has never synced. One that cannot be read counts as none: the caller's own reads report why. */
async function findSyncedProjectIds(connection: StoreConnection, onlyUnsent: boolean): Promise<string[]> {
  try {
    if (!connection.isOpen && !statIfPresent(connection.paths.mirrors)) return [];
    return await connection.read(READER, (tx) => listSyncedProjectIds(tx, onlyUnsent));
  } catch {
    return [];
  }
}

function spawnSync(
  connection: StoreConnection,
  mode: "push" | "all",
  selfCommand?: string[],
): Deno.ChildProcess | undefined {
  return startBackgroundCommand(["sync", "--background", mode], connection.paths.database, selfCommand);
}
