/** The rows of manifests. Large entries are in a file beside the database, so that a task adds little to it. */
import { DataPaths } from "../../base/data_paths.ts";
import { KIB } from "../../base/limits.ts";
import type { Database } from "../../store/database.ts";
import {
  listDirectory,
  PRIVATE_DIRECTORY_OPTIONS,
  PRIVATE_FILE_OPTIONS,
  statIfPresent,
} from "../../system/fs/files.ts";
import { FileReplacement, syncPath } from "../../system/fs/write.ts";

/** A stored manifest: the text of a full one, or the JSON differences from `base`. Format 1 has JSON for both. */
export interface ManifestRow {
  id: string;
  base: string | null;
  /** The name of the file that has the entries, if the row does not. */
  file: string | null;
}

const MAX_INLINE_BYTES = 12 * KIB;
/** The text contains NUL, which ends a TEXT value in the driver. */
const BYTES_AS_TEXT = "coalesce(CAST(? AS TEXT), '')";

function getDirectory(database: Database): string {
  return new DataPaths(database.path).manifests;
}

/** Returns the size of the file of `row`: 0 if it needs none, and undefined if it is missing. */
export function getManifestFileSize(database: Database, { file }: ManifestRow): number | undefined {
  return file === null ? 0 : statIfPresent(`${getDirectory(database)}/${file}`)?.size;
}

export function readManifestEntries(database: Database, { id, file }: ManifestRow): string {
  const bytes = file === null
    ? database.value<Uint8Array>("SELECT CAST(entries AS BLOB) FROM manifests WHERE id = ?", id)
    : Deno.readFileSync(`${getDirectory(database)}/${file}`);
  return new TextDecoder().decode(bytes);
}

/** Inserts manifest `id`, or replaces how it is stored. The file is durable before the row that names it. */
export function writeManifestRow(
  database: Database,
  { id, series, base, entries }: Omit<ManifestRow, "file"> & { series: string; entries: string },
): void {
  const bytes = new TextEncoder().encode(entries);
  // IDs are hashes of content, so a name always has the same entries, even after a rollback.
  const file = bytes.length > MAX_INLINE_BYTES ? id + (base ? `-${base}` : "") : null;
  if (file) {
    const directory = getDirectory(database);
    Deno.mkdirSync(directory, PRIVATE_DIRECTORY_OPTIONS);
    using replacement = new FileReplacement(`${directory}/${file}`, `${directory}/${file}.partial`);
    Deno.writeFileSync(replacement.tempPath, bytes, PRIVATE_FILE_OPTIONS);
    syncPath(replacement.tempPath);
    replacement.commit();
    syncPath(directory);
  }
  database.run(
    `INSERT INTO manifests (id, checkout, base, file, entries) VALUES (?, ?, ?, ?, ${BYTES_AS_TEXT})
     ON CONFLICT (id) DO UPDATE SET base = excluded.base, file = excluded.file, entries = excluded.entries`,
    ...[id, series, base, file, file ? "" : bytes],
  );
}

/** Returns the paths of the files that no row names. The caller holds the write lock, under which they are created. */
export function listUnreferencedManifestFiles(database: Database): string[] {
  const directory = getDirectory(database);
  const referenced = new Set(database.values<string>("SELECT file FROM manifests WHERE file IS NOT NULL"));
  return listDirectory(directory).filter((name) => !referenced.has(name)).map((name) => `${directory}/${name}`);
}

/** Moves the entries that `copy` has in files of `source` into its rows, so that it is complete by itself. */
export function copyManifestFilesIntoRows(source: Database, copy: Database): void {
  for (const row of copy.all<ManifestRow>("SELECT id, base, file FROM manifests WHERE file IS NOT NULL")) {
    if (getManifestFileSize(source, row) === undefined) continue;
    const bytes = new TextEncoder().encode(readManifestEntries(source, row));
    copy.run(`UPDATE manifests SET file = NULL, entries = ${BYTES_AS_TEXT} WHERE id = ?`, bytes, row.id);
  }
}
