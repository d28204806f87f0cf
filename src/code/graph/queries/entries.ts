import { basename } from "../../../base/paths.ts";
import { isTestPath } from "../../../base/test_paths.ts";
import type { Page } from "../../../store/lookup.ts";
import { truncateToLine } from "../../../text/format.ts";
import type { SymbolKind } from "../../parse/outline.ts";
import { getOrCompute } from "../model/collections.ts";
import type { EdgeKind } from "../edge_kinds.ts";
import type { UnresolvedSite } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { computePathDistance } from "../model/paths.ts";
import { getQualifiedName, type GraphSymbol, type SourceFile } from "../model/source_file.ts";
import { formatSymbolAddress } from "./lookup.ts";

export interface Entry {
  name: string;
  path: string;
  line: number;
}

export interface SymbolEntry extends Entry {
  qualified_name: string;
  /** The query that selects exactly this symbol. */
  address: string;
  kind: SymbolKind;
  line_start: number;
  line_end: number;
  exported: boolean;
  /** The text of the declaration line. */
  text: string;
}

/** A line of code. `name` is the enclosing definition. */
export interface SiteEntry extends Entry {
  qualified_name: string;
  text: string;
}

/** `exact`: resolved by the language's rules. `name`: matched by name only. */
export type Resolution = "exact" | "name";

export interface UnresolvedSummary {
  /** The number of references that could not be resolved and may therefore be missing from the result. */
  unresolved: number;
  /** The nearest unresolved references, at most `MAX_SITES_DISPLAYED`. */
  unresolved_sites: SiteEntry[];
}

const TOP_LEVEL_NAME = "(top level)";
const MAX_LINE_BYTES = 120;
const MAX_SITES_DISPLAYED = 5;
/** Greater than the path distance between any two files. */
const TEST_DISTANCE_PENALTY = 100_000;

/** Converts graph objects to result entries, reading each file's text at most once. */
export class EntryBuilder {
  readonly #lines = new Map<string, string[]>();

  constructor(readonly graph: Graph) {}

  readLines(path: string): string[] {
    return getOrCompute(this.#lines, path, () => this.graph.index.readText(path).split("\n"));
  }

  buildSymbolEntry(symbol: GraphSymbol): SymbolEntry {
    const { kind, lineStart, lineEnd, exported } = symbol;
    return {
      ...this.buildSiteEntry(symbol.file.path, symbol.line, symbol),
      address: formatSymbolAddress(symbol),
      kind,
      line_start: lineStart,
      line_end: lineEnd,
      exported,
    };
  }

  buildSiteEntry(path: string, line: number, owner: GraphSymbol | undefined): SiteEntry {
    return {
      name: owner?.name ?? TOP_LEVEL_NAME,
      qualified_name: owner ? getQualifiedName(owner) : TOP_LEVEL_NAME,
      path,
      line,
      text: this.#readLineText(path, line),
    };
  }

  buildFileEntry(path: string, line: number): SiteEntry {
    return { name: basename(path), qualified_name: path, path, line, text: this.#readLineText(path, line) };
  }

  readSource({ file, lineStart, lineEnd }: GraphSymbol, maxLines: number): string {
    return this.readLines(file.path).slice(lineStart - 1, Math.min(lineEnd, lineStart - 1 + maxLines)).join("\n");
  }

  summarizeUnresolved(sites: UnresolvedSite[], origin: string): UnresolvedSummary {
    // There may be tens of thousands of sites, in far fewer files.
    const sitesByFile = Map.groupBy(sites, ({ file }) => file);
    const nearestSites = sortByProximity(
      Array.from(sitesByFile.values(), ([first]) => first),
      origin,
      ({ file }) => file.path,
    )
      .slice(0, MAX_SITES_DISPLAYED).flatMap(({ file }) => sitesByFile.get(file)!);
    const nearest = sortByProximity(nearestSites, origin, ({ file }) => file.path).slice(0, MAX_SITES_DISPLAYED);
    return {
      unresolved: sites.length,
      unresolved_sites: nearest.map(({ file, line, owner }) =>
        this.buildSiteEntry(file.path, line, file.symbols[owner])
      ),
    };
  }

  /** A line that ends with an opening bracket is joined with the following lines, to include the arguments. */
  #readLineText(path: string, line: number): string {
    const lines = this.readLines(path);
    let text = lines[line - 1]?.trim() ?? "";
    const endsWithOpenBracket = /[(<]$/.test(text);
    for (
      let next = line;
      endsWithOpenBracket && next < lines.length && text.length < MAX_LINE_BYTES && /[(<,]$/.test(text);
      next++
    ) {
      text += (text.endsWith(",") ? " " : "") + lines[next].trim();
    }
    return truncateToLine(text.slice(0, 4 * MAX_LINE_BYTES), MAX_LINE_BYTES);
  }
}

export function getResolution(graph: Graph, file: SourceFile): Resolution {
  return graph.getModuleSystem(file) ? "exact" : "name";
}

/** Sorts source files before tests, then by path distance from `origin`, then by path and line. */
export function sortByProximity<Item extends { line: number }>(
  items: Item[],
  origin: string,
  getPath: (item: Item) => string,
): Item[] {
  const ranks = new Map<string, number>();
  const getRank = (path: string): number =>
    getOrCompute(ranks, path, () => (isTestPath(path) ? TEST_DISTANCE_PENALTY : 0) + computePathDistance(origin, path));
  return items.map((item) => ({ item, path: getPath(item), rank: getRank(getPath(item)) })).sort((left, right) =>
    left.rank - right.rank ||
    (left.path === right.path ? left.item.line - right.item.line : left.path < right.path ? -1 : 1)
  ).map(({ item }) => item);
}

export function slicePage<Item>(items: Item[], { offset, limit }: Page): Item[] {
  return items.slice(offset, offset + limit);
}

/** Keeps the first item for each key. */
export function deduplicateBy<Item>(items: Item[], getKey: (item: Item) => string): Item[] {
  return Array.from(Map.groupBy(items, getKey).values(), ([first]) => first);
}

/** Options common to the graph traversals. */
export interface TraversalOptions extends Page {
  kinds?: EdgeKind[];
  maxDepth: number;
}
