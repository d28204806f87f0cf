import { listSyncedProjectIds } from "../../domain/project/synced_projects.ts";
import { listObjectFiles } from "../../sync/remote/object_files.ts";
import { listDirectory, removeIfPresent } from "../../system/fs/files.ts";
import { tryAcquireFileLock } from "../../system/fs/lock.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const INCOMPLETE_OBJECT_PATTERN = /\/tmp_\w+$/;

/**
 * Removes the mirrors and locks of the projects that are not synced, and from the other mirrors what killed fetches
 * left. Skips a mirror that is in use. Returns the freed bytes.
 */
export async function collectMirrorGarbage(context: ServiceContext, dryRun: boolean): Promise<number> {
  const { paths } = context;
  let freedBytes = 0;
  for (const projectId of new Set(listDirectory(paths.mirrors).map((name) => name.split(".")[0]).filter(Boolean))) {
    using lock = tryAcquireFileLock(paths.getMirrorLockPath(projectId));
    if (!lock) continue;
    const isSynced = (await context.read((tx) => listSyncedProjectIds(tx, false))).includes(projectId);
    const files = listObjectFiles(paths.getMirrorPath(projectId))
      .filter(({ path }) => !isSynced || INCOMPLETE_OBJECT_PATTERN.test(path));
    freedBytes += files.reduce((sum, { size }) => sum + size, 0);
    if (dryRun) continue;
    const garbagePaths = isSynced
      ? files.map(({ path }) => path)
      : [paths.getMirrorPath(projectId), paths.getMirrorQueuePath(projectId), paths.getMirrorLockPath(projectId)];
    garbagePaths.forEach(removeIfPresent);
  }
  return freedBytes;
}
