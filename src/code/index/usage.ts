import type { Database } from "../../store/database.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { dropContents, findMaxContentId } from "./contents.ts";
import { deleteCheckoutCaches, toBytes } from "./storage/checkout_cache.ts";

/** Unreferenced contents are kept for branch switches: up to this count or half the referenced count, if greater. */
const MIN_UNREFERENCED_LIMIT = 200;

/** Returns the content IDs that `root` referenced at its last refresh, or undefined if never refreshed. */
export function findContentIds(database: Database, root: string): Uint32Array | undefined {
  const bytes = database.value<Uint8Array>("SELECT content_ids FROM checkouts WHERE root = ?", root);
  return bytes && new Uint32Array(bytes.slice().buffer);
}

export function isUsageRecorded(database: Database, root: string, ids: Uint32Array): boolean {
  const sql = "SELECT 1 FROM checkouts WHERE root = ? AND content_ids = ?";
  return database.value(sql, root, toBytes(ids)) !== undefined;
}

/** Records the `ids` that `root` references, and drops the oldest unreferenced contents above the limit. */
export function recordUsage(database: Database, root: string, ids: Uint32Array): void {
  const isReferenced = new Uint8Array(findMaxContentId(database) + 1);
  let referencedCount = 0;
  for (const id of ids) {
    referencedCount += 1 - isReferenced[id];
    isReferenced[id] = 1;
  }
  for (const previousId of findContentIds(database, root) ?? []) {
    if (!isReferenced[previousId]) database.run("UPDATE contents SET used_at = ? WHERE id = ?", Date.now(), previousId);
  }
  database.run("INSERT OR REPLACE INTO checkouts VALUES (?, ?)", root, toBytes(ids));

  const unreferencedLimit = Math.max(MIN_UNREFERENCED_LIMIT, Math.floor(referencedCount / 2));
  const storedCount = database.value<number>("SELECT count(*) FROM contents")!;
  if (storedCount - referencedCount <= unreferencedLimit) return;
  deleteCheckoutRows(database, findDeletedCheckouts(database));
  const referencedIds = listReferencedContents(database);
  // Dropping to 75% of the limit avoids repeating this on the next edits.
  if (storedCount - referencedIds.size > unreferencedLimit) {
    dropContents(database, listUnreferencedContents(database, referencedIds).slice(unreferencedLimit * 0.75));
  }
}

export function listIndexedCheckouts(database: Database): string[] {
  return database.values("SELECT root FROM checkouts");
}

export function findDeletedCheckouts(database: Database): string[] {
  return listIndexedCheckouts(database).filter((root) => !statIfPresent(root));
}

export function deleteCheckoutRows(database: Database, roots: string[]): void {
  for (const root of roots) {
    database.run("DELETE FROM checkouts WHERE root = ?", root);
    deleteCheckoutCaches(database, root);
  }
}

function listReferencedContents(database: Database): Set<number> {
  const referencedIds = new Set<number>();
  for (const root of listIndexedCheckouts(database)) {
    for (const id of findContentIds(database, root)!) referencedIds.add(id);
  }
  return referencedIds;
}

/** Returns the IDs of the contents that no checkout references, most recently used first. */
export function listUnreferencedContents(
  database: Database,
  referencedIds: Set<number> = listReferencedContents(database),
): number[] {
  return database.values<number>("SELECT id FROM contents ORDER BY used_at DESC, id DESC").filter((id) =>
    !referencedIds.has(id)
  );
}
