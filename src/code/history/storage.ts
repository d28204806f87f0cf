import type { Database } from "../../store/database.ts";
import { maskSecrets } from "../../text/masking.ts";
import { buildSearchText, FTS_TOKENIZER } from "../../text/tokenizer.ts";

/** A commit or a finished task: a description of some work, and the files that it changed. */
export interface Change {
  /** A commit hash or a run ID. The other fields of a stored key never change. */
  key: string;
  subject: string;
  body: string;
  paths: string[];
}

/** A stored change without its text. `pathIds` are indexes in the result of `listPaths`. */
export type StoredChange = [id: number, termCount: number, pathIds: number[]];

/** The message of a larger change says little about any one of its files, so only its key is stored. */
const MAX_PATHS_PER_CHANGE = 30;
const MAX_BODY_LENGTH = 2000;
const TRAILER = /^[\w-]+-(?:by|id): .*$/gim;

export const HISTORY_SCHEMA = `
  CREATE TABLE history_paths (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);
  CREATE TABLE history_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    term_count INTEGER NOT NULL,
    path_ids TEXT NOT NULL
  );
  CREATE VIRTUAL TABLE history_terms USING fts5(
    subject, body, content = '', contentless_delete = 1, detail = column, tokenize = '${FTS_TOKENIZER}'
  );
  CREATE VIRTUAL TABLE history_postings USING fts5vocab(history_terms, instance);
  -- For a recently used HEAD commit, its ancestors as a JSON array of StoredChange, newest first.
  CREATE TABLE history_heads (head TEXT NOT NULL UNIQUE, changes TEXT NOT NULL);
`;

export function findMissingKeys(database: Database, keys: string[]): string[] {
  const sql = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM history_changes c WHERE c.key = value)";
  return database.values(sql, JSON.stringify(keys));
}

export function findChangeKey(database: Database, changeId: number): string | undefined {
  return database.value("SELECT key FROM history_changes WHERE id = ?", changeId);
}

/** Finds a commit by its abbreviated hash. */
export function findChangeIdByKeyPrefix(database: Database, prefix: string): number | undefined {
  return database.value("SELECT id FROM history_changes WHERE key >= ? AND key < ?", prefix, `${prefix}~`);
}

/** Does nothing if another process has already stored `change.key`. */
export function storeChange(database: Database, change: Change): void {
  if (database.value("SELECT 1 FROM history_changes WHERE key = ?", change.key)) return;
  const paths = change.paths.length <= MAX_PATHS_PER_CHANGE ? change.paths : [];
  const [subjectTerms, allBodyTerms] = [change.subject, change.body].map((text) =>
    extractTerms(paths.length > 0 ? text : "")
  );
  const bodyTerms = allBodyTerms.difference(subjectTerms);
  const id = database.insert("history_changes", {
    key: change.key,
    term_count: subjectTerms.size + bodyTerms.size,
    path_ids: JSON.stringify(paths.map((path) => storePath(database, path))),
  });
  database.insert("history_terms", { rowid: id, subject: [...subjectTerms].join(" "), body: [...bodyTerms].join(" ") });
}

function extractTerms(text: string): Set<string> {
  return new Set(buildSearchText(maskSecrets(text).replace(TRAILER, "").slice(0, MAX_BODY_LENGTH)).split(" "));
}

function storePath(database: Database, path: string): number {
  return database.value<number>("SELECT id FROM history_paths WHERE path = ?", path) ??
    database.insert("history_paths", { path });
}

/** Returns every stored path at the index of its ID. Paths are never deleted, so IDs are consecutive from 1. */
export function listPaths(database: Database): string[] {
  return ["", ...database.objects<string[]>("SELECT json_group_array(path ORDER BY id) FROM history_paths")[0]];
}

/** Returns the stored changes of `keys` that have paths, in the order of `keys`. */
export function listChanges(database: Database, keys: string[]): StoredChange[] {
  return database.objects<StoredChange[]>(
    `SELECT json_group_array(json_array(c.id, c.term_count, json(c.path_ids)) ORDER BY k.key)
     FROM json_each(?) k CROSS JOIN history_changes c ON c.key = k.value WHERE c.path_ids <> '[]'`,
    JSON.stringify(keys),
  )[0];
}

/** Calls `visit` for each stored change, of any branch, that contains `term`. */
export function forEachChangeWithTerm(
  database: Database,
  term: string,
  visit: (changeId: number, isInSubject: boolean) => void,
): void {
  const sql = "SELECT json_group_array(doc * 2 + (col = 'subject')) FROM history_postings WHERE term = ?";
  for (const posting of database.objects<number[]>(sql, term)[0]) visit(posting >> 1, posting % 2 === 1);
}

export function findHeadChanges(database: Database, head: string): StoredChange[] | undefined {
  return database.objects<StoredChange[]>("SELECT changes FROM history_heads WHERE head = ?", head)[0];
}

/** Stores `changes` for `head`, and keeps only the `maxHeads` most recently stored heads. */
export function storeHeadChanges(database: Database, head: string, changes: StoredChange[], maxHeads: number): void {
  const { rowid } = database.run("INSERT OR REPLACE INTO history_heads VALUES (?, ?)", head, JSON.stringify(changes));
  database.run("DELETE FROM history_heads WHERE rowid <= ?", rowid - maxHeads);
}

/** If more than `maxChanges` are stored, deletes all but those of `retainedKeys`, and every head. */
export function pruneChanges(database: Database, retainedKeys: string[], maxChanges: number): void {
  if (database.value<number>("SELECT count(*) FROM history_changes")! <= maxChanges) return;
  const sql = "DELETE FROM history_changes WHERE key NOT IN (SELECT value FROM json_each(?)) RETURNING id";
  for (const id of database.values<number>(sql, JSON.stringify(retainedKeys))) {
    database.run("DELETE FROM history_terms WHERE rowid = ?", id);
  }
  database.run("DELETE FROM history_heads");
}
