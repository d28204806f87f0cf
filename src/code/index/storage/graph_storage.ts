import type { Database } from "../../../store/database.ts";
import { type Links, type SymbolFacts, unpackSymbols } from "../../parse/facts.ts";
import type { Outline } from "../../parse/outline.ts";

/**
 * One row per parsed content. Edges are not stored: they depend on other files, so queries compute them. The FTS5
 * table is a compact map from a name to the contents that define or use it. References have a separate table
 * because they are most of the data, and most files that a query opens are read only for their symbols.
 */
export const GRAPH_SCHEMA = `
  CREATE TABLE outlines (content_id INTEGER PRIMARY KEY, links TEXT NOT NULL, symbols TEXT NOT NULL);
  CREATE TABLE outline_references (content_id INTEGER PRIMARY KEY, sites TEXT NOT NULL);
  CREATE VIRTUAL TABLE outline_names USING fts5(
    defined, used, content = '', contentless_delete = 1, detail = column, tokenize = "ascii tokenchars '_$#-?!=~'"
  );
`;

/** FTS5 evaluates every name in a query for each row that it returns, so names are queried in batches. */
const NAMES_PER_QUERY = 32;

export function storeOutline(database: Database, contentId: number, { packed }: Outline): void {
  if (!packed) return;
  const { links, symbols, references, definedNames, usedNames } = packed;
  database.run("INSERT INTO outlines VALUES (?, ?, ?)", contentId, links, symbols);
  database.run("INSERT INTO outline_references VALUES (?, ?)", contentId, references);
  database.run("INSERT INTO outline_names (rowid, defined, used) VALUES (?, ?, ?)", contentId, definedNames, usedNames);
}

export function deleteOutline(database: Database, contentId: number): void {
  if (database.run("DELETE FROM outlines WHERE content_id = ?", contentId).changes === 0) return;
  database.run("DELETE FROM outline_references WHERE content_id = ?", contentId);
  database.run("DELETE FROM outline_names WHERE rowid = ?", contentId);
}

/** Finds the IDs of the contents, in any checkout, that define or use any of `names`, ignoring ASCII case. */
export function findContentIdsByNames(database: Database, column: "defined" | "used", names: string[]): Set<number> {
  // With `detail = column`, FTS5 cannot match a phrase, so a multi-token name is looked up by its first token.
  const tokens = names.flatMap((name) => name.match(/[\w$#?!=~\u0080-\uffff-]+/) ?? []);
  const sql = "SELECT json_group_array(rowid) FROM outline_names WHERE outline_names MATCH ?";
  const contentIds = new Set<number>();
  while (tokens.length > 0) {
    const match = `${column}:("${tokens.splice(-NAMES_PER_QUERY).join('" OR "')}")`;
    for (const id of database.objects<number[]>(sql, match)[0]) contentIds.add(id);
  }
  return contentIds;
}

export function loadSymbols(database: Database, contentId: number): SymbolFacts[] {
  return unpackSymbols(database.value<string>("SELECT symbols FROM outlines WHERE content_id = ?", contentId) ?? "[]");
}

export function loadLinks(database: Database, contentId: number): Links {
  const links = database.value<string>("SELECT links FROM outlines WHERE content_id = ?", contentId);
  return links ? JSON.parse(links) : { imports: [], aliases: [], bases: [] };
}

export function loadReferences(database: Database, contentId: number): string | undefined {
  return database.value("SELECT sites FROM outline_references WHERE content_id = ?", contentId);
}
