import { isTestPath } from "../../../base/test_paths.ts";
import { findIncomingEdges } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { removeDuplicates } from "../model/collections.ts";
import { getQualifiedName, type GraphSymbol } from "../model/source_file.ts";
import {
  deduplicateBy,
  EntryBuilder,
  getResolution,
  type Resolution,
  type SiteEntry,
  sortByProximity,
} from "./entries.ts";

const MAX_SYMBOLS = 50;
const MAX_CALLERS_PER_SYMBOL = 20;

/** An inclusive range of 1-based line numbers. */
export type LineRange = [first: number, last: number];

export interface ChangedSymbol {
  name: string;
  path: string;
  /** The nearest call sites. */
  callers: (SiteEntry & { resolution: Resolution })[];
  total: number;
  /** The number of calls of the same name that could not be resolved. */
  unresolved: number;
}

export interface ChangeCallers {
  /** The first MAX_SYMBOLS changed definitions, those with the most callers first. */
  symbols: ChangedSymbol[];
  symbol_count: number;
}

/** Finds the definitions that enclose the changed lines of each file, and their call sites. */
export function findChangeCallers(graph: Graph, rangesByPath: Map<string, LineRange[]>): ChangeCallers {
  const changedSymbols = graph.getFiles(rangesByPath.keys().filter((path) => !isTestPath(path)))
    .flatMap(({ path, symbols }) =>
      removeDuplicates(rangesByPath.get(path)!.flatMap((range) => findEnclosingSymbol(symbols, range) ?? []))
    );
  const entries = new EntryBuilder(graph);
  const symbols = changedSymbols.slice(0, MAX_SYMBOLS).map((symbol): ChangedSymbol => {
    const { edges, unresolved } = findIncomingEdges(graph, [symbol], { kinds: ["calls"] });
    const sites = deduplicateBy(edges, ({ file, line }) => `${file.path}:${line}`);
    return {
      name: getQualifiedName(symbol),
      path: symbol.file.path,
      callers: sortByProximity(sites, symbol.file.path, ({ file }) => file.path).slice(0, MAX_CALLERS_PER_SYMBOL)
        .map(({ file, line, owner }) => ({
          ...entries.buildSiteEntry(file.path, line, file.symbols[owner]),
          resolution: getResolution(graph, file),
        })),
      total: sites.length,
      unresolved: unresolved.length,
    };
  });
  return { symbols: symbols.sort((a, b) => b.total - a.total), symbol_count: changedSymbols.length };
}

/** Returns the outermost function or method around the range, or else the innermost class. */
function findEnclosingSymbol(symbols: GraphSymbol[], [first, last]: LineRange): GraphSymbol | undefined {
  const enclosing = symbols.filter(({ lineStart, lineEnd }) => lineStart <= first && last <= lineEnd);
  return enclosing.find(({ kind }) => kind === "function" || kind === "method") ??
    enclosing.findLast(({ kind }) => kind === "class");
}
