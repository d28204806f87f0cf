import type { Tx } from "../../store/store.ts";
import { getManifestFileSize, type ManifestRow } from "./manifest_storage.ts";
import { rebaseOnFullManifest } from "./manifests.ts";

/** The runs whose manifests are still read: those of unfinished tasks, and of the blockers of open tasks. */
const LIVE_RUNS = `SELECT r.id FROM runs r JOIN tasks t ON t.id = r.task_id WHERE t.outcome IS NOT 'done' OR t.id IN (
  SELECT blocker_id FROM dependencies d JOIN tasks dependent ON dependent.id = d.task_id WHERE dependent.outcome IS NULL)`;

/**
 * Deletes the manifests that no live run needs, unless `dryRun` is true, and returns their size. It keeps the latest
 * one of each checkout for which `isPresent` is true, as the base of the next one.
 */
export function pruneManifests(tx: Tx, isPresent: (checkout: string) => boolean, dryRun: boolean): number {
  const rows = tx.db.all<ManifestRow & { checkout: string; bytes: number }>(
    "SELECT id, checkout, base, file, octet_length(entries) AS bytes FROM manifests ORDER BY rowid",
  );
  const latestIds = new Map(rows.map(({ checkout, id }) => [checkout, id]));
  const liveIds = new Set([
    ...latestIds.entries().filter(([series]) => isPresent(series.replace(/\n\d$/, ""))).map(([, id]) => id),
    ...tx.db.values<string>(
      `WITH live AS (${LIVE_RUNS}) SELECT base_manifest FROM runs WHERE id IN live
       UNION SELECT manifest FROM validations WHERE run_id IN live
       UNION SELECT value FROM validations, json_each(inputs) WHERE run_id IN live`,
    ),
  ]);
  const rootIds = new Map<string, string>();
  for (const { id, base } of rows) rootIds.set(id, base ? rootIds.get(base)! : id);
  const keptIds = liveIds.union(new Set(liveIds.values().map((id) => rootIds.get(id))));
  const { kept = [], unused = [] } = Object.groupBy(rows, ({ id }) => keptIds.has(id) ? "kept" : "unused");
  if (!dryRun) {
    for (const { id, base, checkout } of kept) if (base && !keptIds.has(base)) rebaseOnFullManifest(tx, id, checkout);
    for (const { id } of unused) tx.db.run("DELETE FROM manifests WHERE id = ?", id);
  }
  return unused.reduce((sum, row) => sum + row.bytes + (getManifestFileSize(tx.db, row) ?? 0), 0);
}
