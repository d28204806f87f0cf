import type { Tx } from "../../store/store.ts";
import type { ChangedFile } from "../../system/content/change.ts";
import type { FileVersion } from "../../system/content/store.ts";
import { loadManifest, parseManifestEntry } from "../run/manifests.ts";
import type { TaskChange } from "./task_changes.ts";

/** Returns the previous version of each of `changes` that has a base manifest. Null means that the file is new. */
export function listBaseVersions(tx: Tx, changes: TaskChange[]): Map<string, FileVersion | null> {
  const versions = new Map<string, FileVersion | null>();
  for (const [manifestId, group] of Map.groupBy(changes, ({ base }) => base.manifest)) {
    const manifest = manifestId && loadManifest(tx, manifestId);
    if (manifest) { for (const { path } of group) versions.set(path, parseManifestEntry(manifest.get(path))); }
  }
  return versions;
}

/** Does nothing if the run has ended, since its diff is then final. */
export function saveChangedFiles(tx: Tx, runId: string, files: ChangedFile[]): void {
  tx.db.run(
    "INSERT OR REPLACE INTO run_diffs SELECT id, ? FROM runs WHERE id = ? AND status = 'running'",
    JSON.stringify(files),
    runId,
  );
}

export function findChangedFiles(tx: Tx, runId: string): ChangedFile[] | undefined {
  return tx.db.objects<ChangedFile[]>("SELECT files FROM run_diffs WHERE run_id = ?", runId)[0];
}

/** Returns the hashes in the stored diffs and in the base manifests of the open runs. */
export function listReferencedHashes(tx: Tx): Set<string> {
  const hashes = new Set<string>();
  for (const { before, after } of tx.db.objects<ChangedFile[]>("SELECT files FROM run_diffs").flat()) {
    for (const version of [before, after]) if (version) hashes.add(version.hash);
  }
  const sql = "SELECT DISTINCT base_manifest AS id FROM runs WHERE status = 'running' AND base_manifest IS NOT NULL";
  for (const { id } of tx.db.all<{ id: string }>(sql)) {
    for (const entry of loadManifest(tx, id)?.values() ?? []) hashes.add(parseManifestEntry(entry)!.hash);
  }
  return hashes;
}
