import type { Database } from "../../store/database.ts";
import type { Analysis } from "./analysis.ts";
import type { FileList } from "./file_list.ts";
import type { Job } from "./jobs.ts";
import { type Degradation, DEGRADATIONS, type SkipReason } from "./reasons.ts";
import { isProse } from "./skip_rules.ts";
import { deleteOutline, storeOutline } from "./storage/graph_storage.ts";
import { dropStructure, dropText, storeStructure, storeText } from "./storage/text_storage.ts";

export type Content = [id: number, lines: number, skipped: SkipReason | null];

/** The key includes the language or "prose", because the analysis of the same bytes depends on it. */
export function getContentKey({ path, hash, language }: Job): string {
  return language ? `${hash} ${language}` : isProse(path) ? `${hash} prose` : hash;
}

/** Returns one entry per job: null if its content is not stored. */
export function findContents(database: Database, jobs: Job[]): (Content | null)[] {
  // Reading one JSON string from SQLite is several times faster than reading thousands of rows.
  const json = database.value<string>(
    `SELECT json_group_array(iif(c.id IS NULL, NULL, json_array(c.id, lines, skipped)))
     FROM json_each(?) AS requested LEFT JOIN contents AS c ON c.key = requested.value`,
    JSON.stringify(jobs.map(getContentKey)),
  );
  return JSON.parse(json!);
}

export function findMaxContentId(database: Database): number {
  return database.value<number>("SELECT coalesce(max(id), 0) FROM contents")!;
}

/** Does nothing if another process has already stored `key`. */
export function storeContent(database: Database, key: string, analysis: Analysis): void {
  const { lines, symbols, skipped, degraded, outline, text } = analysis;
  const { changes, rowid } = database.run(
    "INSERT OR IGNORE INTO contents (key, lines, symbols, skipped, degraded, used_at) VALUES (?, ?, ?, ?, ?, ?)",
    key,
    lines,
    symbols ?? 0,
    skipped ?? null,
    degraded ?? null,
    Date.now(),
  );
  if (changes === 0) return;
  if (text) storeText(database, rowid, text);
  if (outline) storeOutline(database, rowid, outline);
}

/** Adds the outlines of `analyses`, by content key, to the contents that are still pending. */
export function storeDeferredOutlines(database: Database, analyses: [key: string, Analysis][]): void {
  const sql = "SELECT id FROM contents WHERE key = ? AND degraded = 'pending'";
  const analysesById = new Map(analyses.map(([key, analysis]) => [database.value<number>(sql, key) ?? 0, analysis]));
  analysesById.delete(0);
  // FTS5 starts a new segment whenever a row ID is lower than the previous one.
  for (const [id, { symbols, degraded, outline, structure }] of [...analysesById].sort(([a], [b]) => a - b)) {
    database.run("UPDATE contents SET symbols = ?, degraded = ? WHERE id = ?", symbols!, degraded ?? null, id);
    dropStructure(database, id);
    storeStructure(database, id, structure!);
    storeOutline(database, id, outline!);
  }
}

export function dropContents(database: Database, ids: number[]): void {
  if (ids.length === 0) return;
  for (const id of ids.toSorted((a, b) => a - b)) {
    dropText(database, id);
    deleteOutline(database, id);
    database.run("DELETE FROM contents WHERE id = ?", id);
  }
  database.run("UPDATE state SET epoch = epoch + 1");
}

/** Content IDs looked up in one epoch stay valid until the epoch changes. */
export function readEpoch(database: Database): number {
  return database.value<number>("SELECT epoch FROM state")!;
}

/** Returns the contents, of any checkout, that are searchable but missing from the graph for `reason`. */
export function listDegradedContents(database: Database, reason: Degradation | "pending"): number[] {
  return database.objects<number[]>("SELECT json_group_array(id) FROM contents WHERE degraded = ?", reason)[0];
}

/** Returns the number of definitions in `contentIds`, which may repeat. */
export function countSymbols(database: Database, contentIds: Iterable<number>): number {
  const sql = "SELECT total(symbols) FROM json_each(?) AS requested JOIN contents AS c ON c.id = requested.value";
  return database.value<number>(sql, JSON.stringify([...contentIds]))!;
}

export function findDegradation(database: Database, contentId: number): Degradation | undefined {
  return database.value<Degradation | null>("SELECT degraded FROM contents WHERE id = ?", contentId) ?? undefined;
}

/** Returns the path of each of `files` that could not be parsed, with the reason. */
export function listDegradedFiles(
  { database, files }: { database: Database; files: FileList },
): [string, Degradation][] {
  const contentIds = (Object.keys(DEGRADATIONS) as Degradation[]).flatMap((it) => listDegradedContents(database, it));
  return files.findIndexesByContent(contentIds).map((fileIndex) => files.getFile(fileIndex))
    .map(({ path, contentId }) => [path, findDegradation(database, contentId)!]);
}
