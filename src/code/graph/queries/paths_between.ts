import { EDGE_KINDS, type EdgeKind } from "../edge_kinds.ts";
import { type Edge, findOutgoingEdges, type UnresolvedSite } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { type GraphSymbol, isConstructor, isType, listWithDescendants, type SourceFile } from "../model/source_file.ts";
import {
  EntryBuilder,
  getResolution,
  type Resolution,
  type SiteEntry,
  type TraversalOptions,
  type UnresolvedSummary,
} from "./entries.ts";
import { findShortestRoutes, type Hop, type Routes } from "./routes.ts";
import { findOccurrences, NO_OCCURRENCES, type OccurrenceSummary } from "./occurrences.ts";
import { describeSubject, resolveSubject, type Subject, type SubjectEntries } from "./subject.ts";

/** A definition or file on a path, with the edge from the previous step. */
export interface StepEntry extends SiteEntry {
  reached_by: { kind: EdgeKind; path: string; line: number; resolution: Resolution } | null;
}

/** If no path is found, the occurrences are those of the destination. */
export interface PathsResult extends UnresolvedSummary, OccurrenceSummary {
  from: SubjectEntries;
  to: SubjectEntries;
  paths: StepEntry[][];
  /** Whether the depth limit ended the search. */
  truncated: boolean;
}

type Link = Pick<Edge, "kind" | "file" | "line">;
type SearchResult = Routes<GraphSymbol | string, Link> & { unresolved: UnresolvedSite[] };

const MAX_PATHS = 1000;

/** Finds the shortest paths between two symbols or files. Prefers call edges, or import edges between files. */
export function findPathsBetween(
  graph: Graph,
  fromQuery: string,
  toQuery: string,
  options: TraversalOptions,
): PathsResult {
  const [from, to] = [resolveSubject(graph, fromQuery), resolveSubject(graph, toQuery)];
  const { kinds, maxDepth, offset, limit } = options;
  let search: SearchResult | undefined;
  if (from.paths.length > 0 && to.paths.length > 0 && (kinds ?? EDGE_KINDS).includes("imports")) {
    search = {
      ...findShortestRoutes(from.paths, to.paths, maxDepth, (path) => listImportHops(graph, path)),
      unresolved: [],
    };
  }
  if (!search?.isFound) search = searchSymbols(graph, from, to, kinds ?? ["calls"], maxDepth);
  if (!search.isFound && !kinds) search = searchSymbols(graph, from, to, EDGE_KINDS, maxDepth);

  const entries = new EntryBuilder(graph);
  const toStepEntry = ([node, link]: Hop<GraphSymbol | string, Link>): StepEntry => ({
    ...typeof node === "string"
      ? entries.buildFileEntry(node, 1)
      : entries.buildSiteEntry(node.file.path, node.line, node),
    reached_by: link
      ? { kind: link.kind, path: link.file.path, line: link.line, resolution: getResolution(graph, link.file) }
      : null,
  });
  const routes = search.routes.take(Math.min(offset + limit, MAX_PATHS)).drop(offset);
  return {
    from: describeSubject(from, entries),
    to: describeSubject(to, entries),
    paths: routes.map((route) => route.map(toStepEntry)).toArray(),
    ...entries.summarizeUnresolved(search.unresolved, from.origin),
    ...search.isFound
      ? { unresolved_sites: [], ...NO_OCCURRENCES }
      : findOccurrences(entries, to, { includesReferences: kinds?.includes("references") ?? true, unresolved: [] }),
    truncated: search.isTruncated,
  };
}

function listImportHops(graph: Graph, path: string): Hop<string, Link>[] {
  const listHops = (file: SourceFile): Hop<string, Link>[] =>
    file.links.imports.flatMap((imported) =>
      graph.resolveImportPaths(file, imported).map((
        next,
      ): Hop<string, Link> => [next, { kind: "imports", file, line: imported.line }])
    );
  return graph.getFiles([path]).flatMap(listHops);
}

function searchSymbols(
  graph: Graph,
  from: Subject,
  to: Subject,
  kinds: readonly EdgeKind[],
  maxDepth: number,
): SearchResult {
  const goals = new Set(listEndpoints(graph, to));
  const filter = { kinds: kinds.filter((kind) => kind !== "overrides") };
  const unresolved: UnresolvedSite[] = [];
  const routes = findShortestRoutes(listEndpoints(graph, from), [...goals], maxDepth, (symbol) => {
    const found = findOutgoingEdges(graph, listExecutedSymbols(graph, symbol), filter);
    for (const site of found.unresolved) unresolved.push(site);
    // A reference to a type runs none of its code, so a path may end at such an edge but not continue from it.
    const edges = found.edges.filter((edge) => edge.kind !== "references" || !isType(edge.to) || goals.has(edge.to));
    const explicitHops = edges.sort((left, right) => left.line - right.line).map((
      edge,
    ): Hop<GraphSymbol, Link> => [edge.to, edge]);
    return [...explicitHops, ...listDispatchHops(graph, symbol)];
  });
  return { ...routes, unresolved };
}

/** A path may start or end at any member of a type, and at any definition in a file. */
function listEndpoints(graph: Graph, { symbols, paths }: Subject): GraphSymbol[] {
  const members = symbols.filter(isType).flatMap((type) => graph.hierarchy.listMembers(type));
  return [...symbols, ...members, ...graph.getFiles(paths).flatMap((file) => file.symbols)];
}

/** Lists the code that runs when `symbol` is called: a function and its closures, or a class's constructor. */
function listExecutedSymbols({ hierarchy }: Graph, symbol: GraphSymbol): GraphSymbol[] {
  if (!isType(symbol)) return listWithDescendants(symbol);
  return [symbol, ...hierarchy.listMembers(symbol).filter(isConstructor).flatMap(listWithDescendants)];
}

/** A call of a method may dispatch to any method that overrides or implements it. */
function listDispatchHops({ hierarchy }: Graph, symbol: GraphSymbol): Hop<GraphSymbol, Link>[] {
  if (isConstructor(symbol)) return [];
  return hierarchy.findOverridingMethods(symbol).map((
    method,
  ) => [method, { kind: "overrides", file: method.file, line: method.line }]);
}
