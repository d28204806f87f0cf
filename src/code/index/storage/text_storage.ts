import { MIB } from "../../../base/limits.ts";
import { sleep } from "../../../base/time.ts";
import type { Database } from "../../../store/database.ts";
import { FTS_TOKENIZER, tokenizeRun } from "../../../text/tokenizer.ts";
import { WORD_RUN } from "../../../text/words.ts";
import { DEFINITION_MARK, FREQUENCIES } from "../record/terms.ts";
import type { Layout, StructureRecord, TextRecord } from "../record/text_record.ts";
import { toBytes } from "./checkout_cache.ts";

const COLUMNS = FREQUENCIES.map((frequency) => `"${frequency}"`).join(", ");
/** A posting is encoded as one number: `contentId * ID_FACTOR + frequency`. */
const ID_FACTOR = 128;

/**
 * `text_terms` stores each distinct term of a file once, in the column for its frequency bucket. This keeps the index
 * small and fast to write, and a term lookup reads one row per file rather than one per occurrence. What
 * depends on a file's definitions has separate tables, so that it can be replaced once the file is parsed.
 */
export const TEXT_SCHEMA = `
  CREATE VIRTUAL TABLE text_terms USING fts5(
    ${COLUMNS}, content = '', contentless_delete = 1, detail = column, tokenize = '${FTS_TOKENIZER}'
  );
  INSERT INTO text_terms (text_terms, rank) VALUES ('crisismerge', 128);
  CREATE VIRTUAL TABLE text_postings USING fts5vocab(text_terms, instance);
  CREATE TABLE text_sequences (content_id INTEGER PRIMARY KEY, codes BLOB NOT NULL);
  CREATE VIRTUAL TABLE text_definitions USING fts5(
    terms, content = '', contentless_delete = 1, detail = none, tokenize = '${FTS_TOKENIZER}'
  );
  CREATE TABLE text_structures (
    content_id INTEGER PRIMARY KEY,
    logic_share REAL NOT NULL,
    comment_share REAL NOT NULL,
    symbol_count INTEGER NOT NULL,
    chunk_starts BLOB NOT NULL,
    chunk_symbols TEXT NOT NULL
  );
`;

const DEFAULT_SETTINGS = { automerge: 4, hashsize: MIB };
const BULK_SETTINGS = { automerge: 0, hashsize: 16 * MIB };
const PAGES_PER_MERGE = 500;
/** A process that waits for the write lock tries again at least every 100 ms. */
const MERGE_INTERVAL_MS = 110;

const INSERT_TERMS = `INSERT INTO text_terms (rowid, ${COLUMNS}) VALUES (?${", ?".repeat(FREQUENCIES.length)})`;

/**
 * Calls `write`, which stores very many records, with FTS5 writing few large segments and not merging them. That halves
 * the time of the inserts. `mergeTextSegments` makes lookups as fast as usual again.
 */
export async function withBulkSettings<Result>(database: Database, write: () => Promise<Result>): Promise<Result> {
  const applySettings = (settings: Record<string, number>): void =>
    database.write(() => {
      for (const [name, value] of Object.entries(settings)) {
        database.exec(`INSERT INTO text_terms (text_terms, rank) VALUES ('${name}', ${value})`);
      }
    });
  applySettings(BULK_SETTINGS);
  // Truncating the write-ahead log after each checkpoint would make the next commit allocate it again.
  const journalSizeLimit = database.value<number>("PRAGMA journal_size_limit");
  database.exec("PRAGMA journal_size_limit = -1");
  try {
    return await write();
  } finally {
    database.exec(`PRAGMA journal_size_limit = ${journalSizeLimit}`);
    applySettings(DEFAULT_SETTINGS);
  }
}

/** Merges the segments that `withBulkSettings` left, in short transactions between which other processes can write. */
export async function mergeTextSegments(database: Database, signal?: AbortSignal): Promise<void> {
  const countChanges = (): number => database.value<number>("SELECT total_changes()")!;
  for (;;) {
    const previousCount = countChanges();
    database.write(() =>
      database.exec(`INSERT INTO text_terms (text_terms, rank) VALUES ('merge', ${PAGES_PER_MERGE})`)
    );
    // FTS5 documents fewer than two changes as the sign that nothing was merged.
    if (countChanges() - previousCount < 2) return;
    await sleep(MERGE_INTERVAL_MS);
    signal?.throwIfAborted();
  }
}

export function storeText(database: Database, contentId: number, record: TextRecord): void {
  database.run(INSERT_TERMS, contentId, ...record.columns);
  database.run("INSERT INTO text_sequences VALUES (?, ?)", contentId, toBytes(record.termSequence));
  storeStructure(database, contentId, record);
}

export function storeStructure(database: Database, contentId: number, record: StructureRecord): void {
  const { definitionTerms, logicShare, commentShare, symbolCount, chunkStarts, chunkSymbols } = record;
  if (symbolCount > 0) {
    database.run("INSERT INTO text_definitions (rowid, terms) VALUES (?, ?)", contentId, definitionTerms);
  }
  const sql = "INSERT INTO text_structures VALUES (?, ?, ?, ?, ?, ?)";
  database.run(sql, contentId, logicShare, commentShare, symbolCount, toBytes(chunkStarts), chunkSymbols);
}

export function dropText(database: Database, contentId: number): void {
  if (database.run("DELETE FROM text_sequences WHERE content_id = ?", contentId).changes === 0) return;
  database.run("DELETE FROM text_terms WHERE rowid = ?", contentId);
  dropStructure(database, contentId);
}

export function dropStructure(database: Database, contentId: number): void {
  database.run("DELETE FROM text_structures WHERE content_id = ?", contentId);
  database.run("DELETE FROM text_definitions WHERE rowid = ?", contentId);
}

/** Returns the IDs of the contents, of any checkout, that contain `term`. */
export function findContentIdsByTerm(database: Database, term: string): number[] {
  const table = term.startsWith(DEFINITION_MARK) ? "text_definitions" : "text_terms";
  const sql = `SELECT json_group_array(rowid) FROM ${table} WHERE ${table} MATCH ?`;
  return database.objects<number[]>(sql, `"${term.replaceAll('"', '""')}"`)[0];
}

/** Returns the IDs of the contents that may contain any of `words`, or undefined if one has no term, such as `$`. */
export function findContentIdsByWords(database: Database, words: string[]): Set<number> | undefined {
  const terms = new Set(words.map((word) => (word.match(WORD_RUN) ?? []).flatMap(tokenizeRun).at(0) ?? ""));
  return terms.has("") ? undefined : new Set([...terms].flatMap((term) => findContentIdsByTerm(database, term)));
}

/** Calls `visit` for each content, of any checkout, that contains `term`. */
export function forEachPosting(
  database: Database,
  term: string,
  visit: (contentId: number, frequency: number) => void,
): void {
  if (term.startsWith(DEFINITION_MARK)) return findContentIdsByTerm(database, term).forEach((id) => visit(id, 1));
  // Reading one JSON array from SQLite is many times faster than reading one row per posting.
  const sql = `SELECT json_group_array(doc * ${ID_FACTOR} + col) FROM text_postings WHERE term = ?`;
  for (const posting of JSON.parse(database.value<string>(sql, term)!) as number[]) {
    visit(Math.floor(posting / ID_FACTOR), posting % ID_FACTOR);
  }
}

export function findLayout(database: Database, contentId: number): Layout | undefined {
  const row = database.get<
    Omit<Layout, "termSequence" | "chunkStarts"> & Record<"termSequence" | "chunkStarts", Uint8Array>
  >(
    `SELECT logic_share AS logicShare, comment_share AS commentShare, chunk_starts AS chunkStarts,
       chunk_symbols AS chunkSymbols, symbol_count AS symbolCount, codes AS termSequence
     FROM text_structures JOIN text_sequences USING (content_id) WHERE content_id = ?`,
    contentId,
  );
  return row &&
    {
      ...row,
      termSequence: new Uint16Array(row.termSequence.buffer),
      chunkStarts: new Uint32Array(row.chunkStarts.buffer),
    };
}

/** Whether the term sequence of `contentId` contains `codes` consecutively. */
export function hasSequence(database: Database, contentId: number, codes: Uint16Array): boolean {
  const sql = "SELECT instr(codes, ?) FROM text_sequences WHERE content_id = ?";
  return Boolean(database.value(sql, toBytes(codes), contentId));
}
