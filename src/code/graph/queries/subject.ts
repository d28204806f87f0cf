import { IstokError } from "../../../base/errors.ts";
import { citeCommand, createHint } from "../../../base/hints.ts";
import { formatList, pluralize, truncateToLine } from "../../../text/format.ts";
import type { Graph } from "../graph.ts";
import type { GraphSymbol } from "../model/source_file.ts";
import { deduplicateBy, type EntryBuilder, type SymbolEntry } from "./entries.ts";
import { findPaths, findSimilarNames, findSymbols, getSymbolKey, selectPreferred } from "./lookup.ts";

/** The subject of a query: symbols, or else files. */
export interface Subject {
  symbols: GraphSymbol[];
  paths: string[];
  /** Lower-ranked definitions of the same name, which were not selected. */
  otherMatches: GraphSymbol[];
  /** The file from which path distance is measured. */
  origin: string;
}

/** The fields of a result that describe its subject. */
export interface SubjectEntries {
  /** Whether the name matches several unrelated definitions. The result then covers all of them. */
  ambiguous: boolean;
  /** The definitions that the result covers, at most `MAX_CANDIDATES_DISPLAYED`. */
  candidates: SymbolEntry[];
  candidate_count: number;
  /** Definitions of the same name that the result does not cover, at most `MAX_OTHER_MATCHES_DISPLAYED`. */
  namesakes: SymbolEntry[];
}

const MAX_CANDIDATES_DISPLAYED = 20;
const MAX_OTHER_MATCHES_DISPLAYED = 5;

export function resolveSymbolSubject(graph: Graph, query: string): Subject {
  return findSymbolSubject(graph, query) ?? throwNotFound(graph, query, "symbol");
}

/** A symbol takes precedence over a file or directory of the same name, unless `query` has path syntax. */
export function resolveSubject(graph: Graph, query: string): Subject {
  const paths = findPaths(graph, query);
  const fileSubject = paths.length > 0 ? { symbols: [], paths, otherMatches: [], origin: paths[0] } : undefined;
  const isExplicitPath = query.includes("/") || (query.includes(".") && graph.has(query));
  return (isExplicitPath && fileSubject) || findSymbolSubject(graph, query) || fileSubject ||
    throwNotFound(graph, query, "symbol or indexed file");
}

export function describeSubject({ symbols, otherMatches }: Subject, entries: EntryBuilder): SubjectEntries {
  const distinct = deduplicateBy(symbols, getSymbolKey);
  return {
    ambiguous: distinct.length > 1,
    candidates: distinct.slice(0, MAX_CANDIDATES_DISPLAYED).map((symbol) => entries.buildSymbolEntry(symbol)),
    candidate_count: distinct.length,
    namesakes: deduplicateBy(otherMatches, getSymbolKey).slice(0, MAX_OTHER_MATCHES_DISPLAYED).map((symbol) =>
      entries.buildSymbolEntry(symbol)
    ),
  };
}

function findSymbolSubject(graph: Graph, query: string): Subject | undefined {
  const found = findSymbols(graph, query);
  const symbols = selectPreferred(found);
  if (symbols.length === 0) return undefined;
  const selected = new Set(symbols);
  return {
    symbols,
    paths: [],
    otherMatches: found.filter((it) => !selected.has(it) && it.kind !== "field"),
    origin: symbols[0].file.path,
  };
}

function throwNotFound(graph: Graph, query: string, expectedKind: string): never {
  const similar = findSimilarNames(graph, query);
  const suggestion = similar.length > 0 ? ` Similar names: ${formatList(similar, 5)}.` : "";
  const { count: pendingCount } = graph.index.pending;
  if (pendingCount > 0) {
    throw new IstokError(
      "not_found",
      `There is no ${expectedKind} ${truncateToLine(query, 80)} in the graph, which is partial: it still lacks ${
        pluralize(pendingCount, "file")
      }.${suggestion}`,
      createHint`Look for it with ${citeCommand("search", { query: "QUERY" })}, or run ${
        citeCommand("index complete")
      } first.`,
      { similar, pending_files: pendingCount },
    );
  }
  throw new IstokError(
    "not_found",
    `There is no ${expectedKind} ${truncateToLine(query, 80)} in this checkout.${suggestion}`,
    createHint`Look for its name with ${citeCommand("search", { query: "QUERY" })}.`,
    { similar },
  );
}
