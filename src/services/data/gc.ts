import type { DataPaths } from "../../base/data_paths.ts";
import { KIB } from "../../base/limits.ts";
import { basename, dirname } from "../../base/paths.ts";
import { addMilliseconds, DAY } from "../../base/time.ts";
import { getTestResultsPath } from "../../checks/results/storage.ts";
import { removeScratchCheckouts } from "../../checks/scratch/pool.ts";
import { collectIndexGarbage } from "../../code/index/gc.ts";
import { listAttemptsEndedBefore } from "../../domain/dispatch/attempts.ts";
import { listReferencedHashes } from "../../domain/evidence/run_diffs.ts";
import { listAllProjects } from "../../domain/project/projects.ts";
import { pruneManifests } from "../../domain/run/manifest_gc.ts";
import { listUnreferencedManifestFiles } from "../../domain/run/manifest_storage.ts";
import { isStorageError } from "../../store/errors.ts";
import type { Tx } from "../../store/store.ts";
import { ContentStore } from "../../system/content/store.ts";
import { listDirectory, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { findStaleScanFiles } from "../../system/scan/cache.ts";
import { collectWorktreeGarbage } from "../merge/merge_tasks.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { collectMirrorGarbage } from "../sync/gc.ts";
import type { WorktreeCleanup } from "../worktree/remove.ts";

const MIN_VACUUMED_BYTES = 64 * KIB;

export interface FreedSpace {
  count: number;
  bytes: number;
}

export interface GcResult {
  indexes: { checkouts: string[]; bytes: number };
  logs: FreedSpace;
  /** Stored file content that no diff or open run refers to. */
  content: FreedSpace;
  scratch_checkouts: FreedSpace;
  worktrees: WorktreeCleanup;
  /** The copies of sync refs that are no longer used, and incomplete downloads. */
  mirrors: { bytes: number };
  /** The file listings of completed tasks. */
  manifests: { bytes: number };
  bytes: number;
}

/** Removes stale indexes, unreferenced content, scratch checkouts, and the logs older than `maxLogAgeMs` if set. */
export async function collectGarbage(
  context: ServiceContext,
  maxLogAgeMs: number | undefined,
  dryRun: boolean,
): Promise<GcResult> {
  const projects = await context.read(listAllProjects);
  const worktrees: WorktreeCleanup = { removed: [], kept: [] };
  for (const project of projects) {
    const { removed, kept } = await collectWorktreeGarbage(context, project, dryRun);
    worktrees.removed.push(...removed);
    worktrees.kept.push(...kept);
  }
  const projectIds = projects.map(({ id }) => id);
  const indexes = await pruneIndexes(context.paths, projectIds, dryRun);
  const logPaths = maxLogAgeMs ? await context.read((tx) => listExpiredLogs(tx, context.paths, maxLogAgeMs)) : [];
  const transcriptPaths = maxLogAgeMs
    ? await context.read((tx) =>
      listAttemptsEndedBefore(tx, addMilliseconds(tx.now, -maxLogAgeMs))
        .map(({ run_id, id }) => context.paths.getTranscriptPath(run_id, id))
    )
    : [];
  const logs = removeFiles([...logPaths, ...transcriptPaths, ...listOldMergeLogs(context)], dryRun);
  const verificationPaths = [...new Set(logPaths.map((path) => basename(dirname(path))))].flatMap((runId) => [
    context.paths.getVerificationPath(runId),
    getTestResultsPath(context.paths.getBaselineResultsPath(runId)),
  ]);
  removeFiles(verificationPaths, dryRun);
  logs.bytes += removeFiles(logPaths.map(getTestResultsPath), dryRun).bytes;
  const referencedHashes = await context.read(listReferencedHashes);
  const store = new ContentStore(context.paths.content);
  const content = removeFiles(store.listGarbage(referencedHashes, context.clock.now()), dryRun);
  const scratch_checkouts = removeScratchCheckouts(context.paths.scratch, dryRun);
  const mirrors = { bytes: await collectMirrorGarbage(context, dryRun) };
  const manifests = { bytes: await freeManifests(context, dryRun).catch(ignoreStorageError) };
  return {
    indexes,
    logs,
    content,
    scratch_checkouts,
    worktrees,
    mirrors,
    manifests,
    bytes: indexes.bytes + logs.bytes + content.bytes + scratch_checkouts.bytes + mirrors.bytes + manifests.bytes,
  };
}

async function freeManifests(context: ServiceContext, dryRun: boolean): Promise<number> {
  const { bytes, database } = await context[dryRun ? "read" : "write"]((tx) => ({
    bytes: pruneManifests(tx, (checkout) => !!statIfPresent(checkout), dryRun),
    database: tx.db,
  }));
  // The files go only once the deletion of their rows is committed.
  if (!dryRun) await context.write((tx) => listUnreferencedManifestFiles(tx.db).forEach(removeIfPresent));
  // SQLite reuses free pages, but only VACUUM returns them to the file system.
  if (!dryRun && bytes >= MIN_VACUUMED_BYTES) database.vacuum();
  return bytes;
}

/** On a full disk the database may not be writable, and what was freed in files must still be reported. */
function ignoreStorageError(error: unknown): number {
  if (!isStorageError(error)) throw error;
  return 0;
}

/** The task keeps an excerpt of each failure, so the whole output of a merge's checks is kept for a day only. */
function listOldMergeLogs({ paths, clock }: ServiceContext): string[] {
  return listDirectory(paths.mergeLogs).map((name) => `${paths.mergeLogs}/${name}`)
    .filter((path) => clock.now() - Number(statIfPresent(path)?.mtime) > DAY);
}

/** Returns the log paths of runs that ended at least `maxAgeMs` ago. Open runs keep their logs. */
function listExpiredLogs(tx: Tx, paths: DataPaths, maxAgeMs: number): string[] {
  return tx.db.all<{ id: string; run_id: string }>(
    `SELECT e.id, run_id FROM executions e JOIN runs r ON r.id = run_id
     WHERE r.status != 'running' AND e.status != 'running' AND r.ended_at <= ?`,
    addMilliseconds(tx.now, -maxAgeMs),
  ).map(({ id, run_id }) => paths.getLogPath(run_id, id));
}

function removeFiles(files: string[], dryRun: boolean): FreedSpace {
  const sizes = files.flatMap((path) => statIfPresent(path)?.size ?? []);
  if (!dryRun) files.forEach(removeIfPresent);
  return { count: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
}

/** Prunes only the indexes of `projectIds`: another database in the same directory shares the index directory. */
async function pruneIndexes(
  paths: DataPaths,
  projectIds: string[],
  dryRun: boolean,
): Promise<GcResult["indexes"]> {
  const indexedProjectIds = new Set(listDirectory(paths.indexes));
  const freed = { checkouts: [] as string[], bytes: removeFiles(findStaleScanFiles(paths.scanCache), dryRun).bytes };
  for (const id of projectIds.filter((id) => indexedProjectIds.has(id))) {
    const { checkouts, bytes } = await collectIndexGarbage(paths.getIndexPath(id), dryRun);
    freed.checkouts.push(...checkouts);
    freed.bytes += bytes;
  }
  return freed;
}
