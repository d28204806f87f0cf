import { isIdLike } from "../../base/ids.ts";
import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import {
  buildMatchExpression,
  buildSearchText,
  buildSubstringCondition,
  extractQueryTerms,
} from "../../text/tokenizer.ts";
import {
  buildAcceptedCondition,
  type Entry,
  type EntryTable,
  getEntryById,
  listEntriesBySeq,
  selectEntries,
} from "./entry_table.ts";

const TITLE_WEIGHT = 4;

export interface EntryFilter {
  /**
   * Allowed values per column; `status` refers to EntryTable.status. Keys are interpolated into SQL, so they must never
   * come from input.
   */
  allowedValues: Record<string, readonly string[] | undefined>;
  /** An entry must have all of these tags. */
  tags?: string[];
  includePrivate: boolean;
}

export interface EntryList<Item> {
  entries: Item[];
  total: number;
}

/** Inserts or replaces entry in the full-text index. */
export function indexEntry<Item extends Entry>(tx: Tx, entryTable: EntryTable<Item>, entry: Item): void {
  tx.db.run(
    `INSERT OR REPLACE INTO ${entryTable.table}_search (rowid, title, body) SELECT seq, ?, ? FROM ${entryTable.table} WHERE id = ?`,
    buildSearchText([entry.title, ...entry.tags].join("\n")),
    buildSearchText([entry.body, ...entryTable.getKeywords(entry)].join("\n")),
    entry.id,
  );
}

/** Indexes the entry with this id after a direct row write, such as an import. */
export function reindexEntry<Item extends Entry>(tx: Tx, entryTable: EntryTable<Item>, id: string): void {
  indexEntry(tx, entryTable, getEntryById(tx, entryTable, id));
}

export function listEntries<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  projectId: string,
  filter: EntryFilter,
  page: Page,
): EntryList<Item> {
  return listEntryPage(
    tx,
    entryTable,
    findEntrySeqs(tx, entryTable, projectId, filter, { from: `${entryTable.table} e`, order: entryTable.order }),
    page,
  );
}

/**
 * Returns entries that match all terms of query, best first. Falls back to entries that match any term (and sets
 * `partial`), then to entries that contain query as a substring.
 * If query is an entry ID, returns that entry and ignores filter.
 */
export function searchEntries<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  projectId: string,
  query: string,
  filter: EntryFilter,
  page: Page,
): EntryList<Item> & { partial: boolean } {
  const clauses = `WHERE e.project_id = :project AND e.id LIKE :ending AND e.deleted_at IS NULL
    AND ${buildAcceptedCondition(tx)}`;
  const idMatches = isIdLike(query)
    ? selectEntries(tx, entryTable, clauses, { project: projectId, ending: `%${query}` })
    : [];
  if (idMatches.length > 0) return { entries: idMatches, total: idMatches.length, partial: false };
  const searchTable = `${entryTable.table}_search`;
  const from = `(SELECT rowid AS seq, bm25(${searchTable}, ${TITLE_WEIGHT}) AS score FROM ${searchTable}
    WHERE ${searchTable} MATCH :match LIMIT -1) hit CROSS JOIN ${entryTable.table} e USING (seq)`;
  const terms = extractQueryTerms(query);
  for (const mode of ["all", "any"] as const) {
    const match = buildMatchExpression(terms, mode);
    const seqs = match
      ? findEntrySeqs(tx, entryTable, projectId, filter, { from, order: "hit.score, e.id DESC", match })
      : [];
    if (seqs.length > 0) return { ...listEntryPage(tx, entryTable, seqs, page), partial: mode === "any" };
  }
  const substringMatchSql = `(SELECT * FROM ${entryTable.table} e WHERE ${buildSubstringCondition(entryTable.text)}) e`;
  const seqs = findEntrySeqs(tx, entryTable, projectId, filter, {
    from: substringMatchSql,
    order: entryTable.order,
    fragment: query,
  });
  return { ...listEntryPage(tx, entryTable, seqs, page), partial: false };
}

function findEntrySeqs<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  project: string,
  { allowedValues, tags = [], includePrivate }: EntryFilter,
  { from, order, ...searchParameters }: { from: string; order: string; match?: string; fragment?: string },
): number[] {
  const columnConditions = Object.keys(allowedValues).filter((column) => allowedValues[column]).map((column) =>
    `AND ${
      column === "status" ? entryTable.status : entryTable.computedColumns?.[column] ?? `e.${column}`
    } IN (SELECT value FROM json_each(:among, '$.${column}'))`
  );
  const tagCondition = `AND NOT EXISTS (SELECT 1 FROM json_each(:tags) wanted WHERE NOT EXISTS (
    SELECT 1 FROM json_each(e.tags) tag WHERE tag.value = wanted.value COLLATE NOCASE))`;
  return tx.db.objects<number[]>(
    `SELECT json_group_array(e.seq ORDER BY ${order}) FROM ${from} WHERE e.project_id = :project
     AND ${buildAcceptedCondition(tx)}
     ${includePrivate ? "" : "AND NOT e.private"} ${columnConditions.join(" ")} ${tags.length > 0 ? tagCondition : ""}`,
    { project, now: tx.now, ...searchParameters, among: JSON.stringify(allowedValues), tags: JSON.stringify(tags) },
  )[0];
}

function listEntryPage<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  seqs: number[],
  page: Page,
): EntryList<Item> {
  return {
    entries: listEntriesBySeq(tx, entryTable, seqs.slice(page.offset, page.offset + page.limit)),
    total: seqs.length,
  };
}
