import type { Page } from "../../../store/lookup.ts";
import type { SymbolKind } from "../../parse/outline.ts";
import type { Graph } from "../graph.ts";
import { EntryBuilder, slicePage, type SymbolEntry } from "./entries.ts";
import { findPaths, findSimilarNames, findSymbols } from "./lookup.ts";

export interface SymbolsResult {
  symbols: SymbolEntry[];
  total: number;
  /** The first lines of the definition if exactly one matches, otherwise null. */
  source: string | null;
  /** Suggested names if no definition matches. */
  similar: string[];
}

const MAX_SOURCE_LINES = 60;

/** Returns the definitions of the name `query`, or all definitions in the files that `query` matches. */
export function querySymbols(graph: Graph, query: string, kinds: SymbolKind[] | undefined, page: Page): SymbolsResult {
  const nameMatches = findSymbols(graph, query);
  const paths = nameMatches.length === 0 && /[./]/.test(query) ? findPaths(graph, query) : [];
  const found = [...nameMatches, ...graph.getFiles(paths).flatMap(({ symbols }) => symbols)]
    .filter(({ kind }) => kinds?.includes(kind) ?? true);
  const entries = new EntryBuilder(graph);
  return {
    symbols: slicePage(found, page).map((symbol) => entries.buildSymbolEntry(symbol)),
    total: found.length,
    source: found.length === 1 ? entries.readSource(found[0], MAX_SOURCE_LINES) : null,
    similar: found.length === 0 ? findSimilarNames(graph, query) : [],
  };
}
