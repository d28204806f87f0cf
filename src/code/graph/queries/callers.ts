import { removeDuplicates } from "../model/collections.ts";
import type { EdgeKind } from "../edge_kinds.ts";
import { type Edge, findIncomingEdges, getEdgeSource, type UnresolvedSite } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { getQualifiedName } from "../model/source_file.ts";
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
import { findOccurrences, type OccurrenceSummary } from "./occurrences.ts";
import { describeSubject, resolveSymbolSubject, type SubjectEntries } from "./subject.ts";

/** One call site. `name` is the definition that makes the call. */
export interface CallerEntry extends SiteEntry {
  kind: EdgeKind;
  /** 1 for a direct caller, 2 for a caller of a direct caller, and so on. */
  depth: number;
  /** The address of the callee. */
  target: string;
  via: string | null;
  resolution: Resolution;
}

export interface CallersResult extends SubjectEntries, UnresolvedSummary, OccurrenceSummary {
  callers: CallerEntry[];
  total: number;
  /** The number of calls of the same name that resolve to a built-in or a dependency. */
  external: number;
  /** The number of references to the symbol that are not calls. */
  other_references: number;
  tests: ReachedEntry[];
}

export function findCallers(graph: Graph, query: string, options: TraversalOptions): CallersResult {
  const { kinds = ["calls"], maxDepth } = options;
  const subject = resolveSymbolSubject(graph, query);
  const seen = new Set(subject.symbols);
  const calls: (Edge & { depth: number })[] = [];
  let unresolved: UnresolvedSite[] = [];
  let external = 0;
  for (let depth = 1, frontier = subject.symbols; depth <= maxDepth && frontier.length > 0; depth++) {
    const found = findIncomingEdges(graph, frontier, { kinds });
    const sites = deduplicateBy(
      found.edges,
      ({ file, line, owner, to }) => `${file.path}:${line}:${owner}:${getSymbolKey(to)}`,
    );
    const nearest = sortByProximity(sites, subject.origin, ({ file }) => file.path);
    for (const edge of nearest.sort((left, right) => Number(!!left.via) - Number(!!right.via))) {
      calls.push({ ...edge, depth });
    }
    unresolved = unresolved.concat(found.unresolved);
    external += found.external;
    if (depth === maxDepth) break;
    frontier = removeDuplicates(sites.flatMap((edge) => getEdgeSource(edge) ?? [])).filter((symbol) =>
      !seen.has(symbol) && seen.add(symbol)
    );
  }

  const entries = new EntryBuilder(graph);
  return {
    ...describeSubject(subject, entries),
    callers: slicePage(calls, options).map((edge) => ({
      ...entries.buildSiteEntry(edge.file.path, edge.line, getEdgeSource(edge)),
      kind: edge.kind,
      depth: edge.depth,
      target: formatSymbolAddress(edge.to),
      via: edge.via ? getQualifiedName(edge.via) : null,
      resolution: getResolution(graph, edge.file),
    })),
    total: calls.length,
    ...entries.summarizeUnresolved(unresolved, subject.origin),
    ...findOccurrences(entries, subject, { includesReferences: kinds.includes("references"), unresolved }),
    external,
    other_references: kinds.includes("references")
      ? 0
      : findIncomingEdges(graph, subject.symbols, { kinds: ["references"] }).edges.length,
    tests: findNearestTests(graph, subject),
  };
}
