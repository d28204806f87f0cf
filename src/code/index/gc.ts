import type { Database } from "../../store/database.ts";
import { isDiskFull } from "../../store/errors.ts";
import { listDirectory, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { dropContents } from "./contents.ts";
import { isCorruptionError } from "./errors.ts";
import { readCurrentGeneration, removeSupersededFiles } from "./index_file.ts";
import { ProjectIndex } from "./project_index.ts";
import { getSchemaVersion } from "./schema.ts";
import { deleteCheckoutRows, findDeletedCheckouts, listIndexedCheckouts, listUnreferencedContents } from "./usage.ts";

export interface IndexGarbage {
  /** The checkouts that no longer exist. */
  checkouts: string[];
  /** Bytes freed. Zero in a dry run, unless the entire index would be removed. */
  bytes: number;
}

/**
 * Frees the contents that one project's index stores for deleted checkouts and for branches that are not checked out.
 * The index is removed if it is corrupt, has no remaining checkout, or cannot be compacted because the disk is full.
 * Other processes may use it concurrently.
 */
export async function collectIndexGarbage(directory: string, dryRun: boolean = false): Promise<IndexGarbage> {
  const bytesBefore = readDirectorySize(directory);
  const generation = await readCurrentGeneration(directory);
  const project = ProjectIndex.getInstance(directory);
  let checkouts: string[] = [];
  const inUse = generation > 0 && await project.withDatabase((database) => {
    checkouts = findDeletedCheckouts(database);
    const checkoutCount = listIndexedCheckouts(database).length;
    // An index with no recorded checkout is still being built.
    if (checkoutCount === 0) return true;
    if (checkouts.length === checkoutCount) return false;
    if (!dryRun) compactIndex(database, checkouts);
    return true;
  }).catch((error) => isCorruptionError(error) || isDiskFull(error) ? false : Promise.reject(error));

  if (dryRun) return { checkouts, bytes: inUse ? 0 : bytesBefore };
  removeSupersededFiles(directory, await getSchemaVersion(), inUse ? generation : generation + 1);
  if (!inUse) project.close();
  if (listDirectory(directory).every((name) => name.endsWith(".lock"))) removeIfPresent(directory);
  return { checkouts, bytes: Math.max(0, bytesBefore - readDirectorySize(directory)) };
}

function compactIndex(database: Database, deletedCheckouts: string[]): void {
  database.write(() => {
    deleteCheckoutRows(database, deletedCheckouts);
    dropContents(database, listUnreferencedContents(database));
  });
  if (database.value("PRAGMA freelist_count")) database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

function readDirectorySize(directory: string): number {
  return listDirectory(directory).reduce((sum, name) => sum + (statIfPresent(`${directory}/${name}`)?.size ?? 0), 0);
}
