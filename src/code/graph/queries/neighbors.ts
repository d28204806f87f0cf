import { TOP_LEVEL } from "../../parse/facts.ts";
import { removeDuplicates } from "../model/collections.ts";
import { EDGE_KINDS, type EdgeKind } from "../edge_kinds.ts";
import { type Edge, type Edges, findIncomingEdges, findOutgoingEdges, getEdgeSource } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { getQualifiedName, type GraphSymbol, isType, listWithDescendants } from "../model/source_file.ts";
import { findImportSites } from "./dependents.ts";
import {
  deduplicateBy,
  EntryBuilder,
  getResolution,
  type Resolution,
  type SiteEntry,
  slicePage,
  sortByProximity,
  type TraversalOptions,
  type UnresolvedSummary,
} from "./entries.ts";
import { findNearestTests, type ReachedEntry } from "./impact.ts";
import { formatSymbolAddress, getSymbolKey } from "./lookup.ts";
import { findOccurrences, NO_OCCURRENCES, type OccurrenceSummary } from "./occurrences.ts";
import { describeSubject, resolveSubject, type Subject, type SubjectEntries } from "./subject.ts";

export type Direction = "in" | "out";

/** For direction `in`, the line that refers to the subject. For `out`, the definition that the subject refers to. */
export interface NeighborEntry extends SiteEntry {
  kind: EdgeKind;
  direction: Direction;
  depth: number;
  /** The symbol or file of which this entry is a neighbor. */
  of: string;
  via: string | null;
  resolution: Resolution;
}

export interface NeighborsResult extends SubjectEntries, UnresolvedSummary, OccurrenceSummary {
  neighbors: NeighborEntry[];
  total: number;
  /** The neighbor count for each direction and kind, under keys such as `in calls`. */
  counts: Record<string, number>;
  external: number;
  /** The first lines of the definition if exactly one matches, otherwise null. */
  source: string | null;
  tests: ReachedEntry[];
}

interface Neighbor extends Omit<NeighborEntry, "name" | "qualified_name" | "text"> {
  symbol: GraphSymbol | undefined;
}

interface TraversalResult extends Omit<Edges, "edges"> {
  neighbors: Neighbor[];
}

const MAX_SOURCE_LINES = 30;

export function findNeighbors(
  graph: Graph,
  query: string,
  options: TraversalOptions & { direction?: Direction },
): NeighborsResult {
  const subject = resolveSubject(graph, query);
  const directions: Direction[] = options.direction ? [options.direction] : ["in", "out"];
  const traverseNeighbors = subject.symbols.length > 0 ? findSymbolNeighbors : findFileNeighbors;
  const found = directions.map((direction) => traverseNeighbors(graph, subject, direction, options));
  const groups = Map.groupBy(
    found.flatMap(({ neighbors }) => neighbors),
    ({ direction, kind }) => `${direction} ${kind}`,
  );
  // Interleaves the groups, so that the first page of a symbol with many callers also lists its callees.
  const ordered = [...groups.values()].flatMap((group) =>
    group.map((neighbor, indexInGroup) => ({ neighbor, indexInGroup }))
  )
    .sort((left, right) => left.neighbor.depth - right.neighbor.depth || left.indexInGroup - right.indexInGroup);

  const entries = new EntryBuilder(graph);
  const subjectEntries = describeSubject(subject, entries);
  const unresolved = found.flatMap((result) => result.unresolved);
  const includesReferences = subject.paths.length === 0 && (options.kinds?.includes("references") ?? true);
  const isFirstPage = options.offset === 0;
  return {
    ...subjectEntries,
    neighbors: slicePage(ordered, options).map(({ neighbor: { symbol, ...neighbor } }) => ({
      ...neighbor.kind === "imports"
        ? entries.buildFileEntry(neighbor.path, neighbor.line)
        : entries.buildSiteEntry(neighbor.path, neighbor.line, symbol),
      ...neighbor,
    })),
    total: ordered.length,
    counts: Object.fromEntries([...groups].map(([key, group]) => [key, group.length])),
    ...entries.summarizeUnresolved(unresolved, subject.origin),
    ...directions.includes("in")
      ? findOccurrences(entries, subject, { includesReferences, unresolved })
      : NO_OCCURRENCES,
    external: found.reduce((sum, { external }) => sum + external, 0),
    source: isFirstPage && subjectEntries.candidate_count === 1
      ? entries.readSource(subject.symbols[0], MAX_SOURCE_LINES)
      : null,
    tests: isFirstPage ? findNearestTests(graph, subject) : [],
  };
}

function findSymbolNeighbors(
  graph: Graph,
  subject: Subject,
  direction: Direction,
  options: TraversalOptions,
): TraversalResult {
  const { kinds = EDGE_KINDS, maxDepth } = options;
  const found: TraversalResult = { neighbors: [], unresolved: [], external: 0 };
  const seen = new Set(subject.symbols);
  for (let depth = 1, frontier = subject.symbols; depth <= maxDepth && frontier.length > 0; depth++) {
    const { edges, unresolved, external } = direction === "in"
      ? findIncomingEdges(graph, frontier, { kinds })
      : findOutgoingEdgesWithMembers(graph, frontier, kinds, options.kinds !== undefined);
    const neighbors = removeRedundantEdges(edges, direction).map((edge) => toNeighbor(graph, edge, direction, depth));
    found.neighbors = found.neighbors.concat(sortByProximity(neighbors, subject.origin, ({ path }) => path));
    found.unresolved = found.unresolved.concat(unresolved);
    found.external += external;
    frontier = removeDuplicates(neighbors.flatMap(({ symbol }) => symbol ?? [])).filter((it) =>
      !seen.has(it) && seen.add(it)
    );
  }
  return found;
}

/** Finds the outgoing edges of `sources` and their members and closures, except edges within the same source. */
function findOutgoingEdgesWithMembers(
  graph: Graph,
  sources: GraphSymbol[],
  kinds: readonly EdgeKind[],
  includesFields: boolean,
): Edges {
  const found = sources.map((source) => {
    const innerSymbols = new Set(
      [source, ...isType(source) ? graph.hierarchy.listMembers(source) : []].flatMap(listWithDescendants),
    );
    const sourceKinds = kinds.filter((kind) => kind !== "overrides" || !isType(source));
    const { edges, ...unresolvedResult } = findOutgoingEdges(graph, [...innerSymbols], { kinds: sourceKinds });
    const outgoing = edges.filter(({ to, kind }) =>
      (!innerSymbols.has(to) || (to === source && kind === "calls")) &&
      (includesFields || kind === "calls" || to.kind !== "field")
    );
    return {
      ...unresolvedResult,
      edges: outgoing.map((edge) => ({ ...edge, file: source.file, owner: source.index })),
    };
  });
  return {
    edges: found.flatMap(({ edges }) => edges),
    unresolved: found.flatMap(({ unresolved }) => unresolved),
    external: found.reduce((sum, { external }) => sum + external, 0),
  };
}

/** Keeps every incoming call site, each callee once, and a `references` edge only if its pair has no other edge. */
function removeRedundantEdges(edges: Edge[], direction: Direction): Edge[] {
  const getPairKey = (edge: Edge): string => {
    const from = getEdgeSource(edge);
    return `${from ? getSymbolKey(from) : edge.file.path}>${getSymbolKey(edge.to)}`;
  };
  const linkedPairs = new Set(edges.filter(({ kind }) => kind !== "references").map(getPairKey));
  return deduplicateBy(
    edges.filter((edge) => edge.kind !== "references" || !linkedPairs.has(getPairKey(edge))),
    (edge) => `${getPairKey(edge)} ${edge.kind} ${direction === "in" && edge.kind === "calls" ? edge.line : ""}`,
  );
}

function toNeighbor(graph: Graph, edge: Edge, direction: Direction, depth: number): Neighbor {
  const { kind, file, line, to, via } = edge;
  const from = getEdgeSource(edge);
  const location = direction === "in"
    ? { symbol: from, path: file.path, line, of: formatSymbolAddress(to) }
    : { symbol: to, path: to.file.path, line: to.line, of: formatSymbolAddress(from!) };
  return {
    ...location,
    kind,
    direction,
    depth,
    via: via ? getQualifiedName(via) : null,
    resolution: getResolution(graph, file),
  };
}

function findFileNeighbors(
  graph: Graph,
  subject: Subject,
  direction: Direction,
  options: TraversalOptions,
): TraversalResult {
  const { kinds = EDGE_KINDS, maxDepth } = options;
  const found: TraversalResult = { neighbors: [], unresolved: [], external: 0 };
  const seen = new Set(subject.paths);
  let frontier = kinds.includes("imports") ? subject.paths : [];
  for (let depth = 1; depth <= maxDepth && frontier.length > 0; depth++) {
    const neighbors = frontier.flatMap((of) => {
      const locations = direction === "in"
        ? findImportSites(graph, of)
        : graph.listImports(of).map((path) => ({ path, line: 1 }));
      return locations.filter(({ path }) => !seen.has(path) && seen.add(path)).map(({ path, line }): Neighbor => {
        const resolution = getResolution(graph, graph.getFile(direction === "in" ? path : of)!);
        return { symbol: undefined, path, line, of, kind: "imports", direction, depth, via: null, resolution };
      });
    });
    for (const file of direction === "out" ? graph.getFiles(frontier) : []) {
      for (const imported of file.links.imports) {
        const [resolved] = graph.resolveImport(file, imported);
        if (!resolved) found.unresolved.push({ file, line: imported.line, owner: TOP_LEVEL, name: imported.specifier });
        else if (resolved.kind === "external") found.external++;
      }
    }
    found.neighbors = found.neighbors.concat(sortByProximity(neighbors, subject.origin, ({ path }) => path));
    frontier = neighbors.map(({ path }) => path);
  }
  return found;
}
