import { basename } from "../../../base/paths.ts";
import { isTestPath } from "../../../base/test_paths.ts";
import { EDGE_KINDS, type EdgeKind } from "../edge_kinds.ts";
import type { UnresolvedSite } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { getQualifiedName } from "../model/source_file.ts";
import { getDefaultTraversalBytes, TraversalBudget } from "../traversal_budget.ts";
import { type Dependent, type TraversalLevel, traverseFileDependents, traverseSymbolDependents } from "./dependents.ts";
import {
  type Entry,
  EntryBuilder,
  getResolution,
  type Resolution,
  slicePage,
  sortByProximity,
  type TraversalOptions,
  type UnresolvedSummary,
} from "./entries.ts";
import { findOccurrences, type OccurrenceSummary } from "./occurrences.ts";
import { describeSubject, resolveSubject, type Subject, type SubjectEntries } from "./subject.ts";

/** A file that a change affects. `name` and `line` give the location; `kind` and `cause` give the dependency. */
export interface ReachedEntry extends Entry {
  depth: number;
  kind: EdgeKind;
  cause: string;
  resolution: Resolution;
}

export interface ImpactResult extends SubjectEntries, UnresolvedSummary, OccurrenceSummary {
  files: ReachedEntry[];
  total: number;
  tests: ReachedEntry[];
  total_tests: number;
  /** The number of levels that were searched. */
  depth: number;
  /** Whether the depth limit or `maxBytes` ended the search. */
  truncated: boolean;
}

type Reached = Dependent & { depth: number };

const NEAREST_TESTS = { depth: 3, maxCount: 5 };

/** Finds the files and tests that a change to a symbol, a file or a directory affects, nearest first. It stops before a level that would bring the size of the files read above `maxBytes`. */
export function findImpact(
  graph: Graph,
  query: string,
  options: TraversalOptions,
  maxBytes: number = Infinity,
): ImpactResult {
  const { kinds = EDGE_KINDS, maxDepth } = options;
  const subject = resolveSubject(graph, query);
  const budget = new TraversalBudget(maxBytes);
  let reached: Reached[] = [];
  let unresolved: UnresolvedSite[] = [];
  let lastLevel: TraversalLevel | undefined;
  let depth = 0;
  for (const level of traverseDependents(graph, subject, kinds, budget).take(maxDepth)) {
    reached = reached.concat(sortLevel(level, ++depth, subject.origin));
    if (depth === 1) unresolved = level.unresolved;
    lastLevel = level;
  }
  const truncated = (depth === maxDepth || budget.isExceeded) && Boolean(lastLevel?.hasNext());
  const { files = [], tests = [] } = Object.groupBy(reached, ({ path }) => isTestPath(path) ? "tests" : "files");
  const entries = new EntryBuilder(graph);
  return {
    ...describeSubject(subject, entries),
    files: slicePage(files, options).map((it) => toEntry(graph, it)),
    total: files.length,
    tests: slicePage(tests, options).map((it) => toEntry(graph, it)),
    total_tests: tests.length,
    depth,
    truncated,
    ...entries.summarizeUnresolved(unresolved, subject.origin),
    ...findOccurrences(entries, subject, { includesReferences: kinds.includes("references"), unresolved }),
  };
}

/** Finds up to `NEAREST_TESTS.maxCount` test files at the smallest graph distance from `subject`. */
export function findNearestTests(graph: Graph, subject: Subject): ReachedEntry[] {
  if (!graph.hasTests) return [];
  let depth = 0;
  const budget = new TraversalBudget(getDefaultTraversalBytes(graph.index));
  for (const level of traverseDependents(graph, subject, EDGE_KINDS, budget).take(NEAREST_TESTS.depth)) {
    const tests = sortLevel(level, ++depth, subject.origin).filter(({ path }) => isTestPath(path));
    if (tests.length > 0) return tests.slice(0, NEAREST_TESTS.maxCount).map((it) => toEntry(graph, it));
  }
  return [];
}

function traverseDependents(
  graph: Graph,
  { symbols, paths }: Subject,
  kinds: readonly EdgeKind[],
  budget: TraversalBudget,
): Generator<TraversalLevel> {
  return symbols.length > 0
    ? traverseSymbolDependents(graph, symbols, kinds, budget)
    : traverseFileDependents(graph, paths, kinds, budget);
}

function sortLevel({ reached }: TraversalLevel, depth: number, origin: string): Reached[] {
  return sortByProximity(reached, origin, ({ path }) => path).map((dependent) => ({ ...dependent, depth }))
    .sort((left, right) => Number(left.kind === "imports") - Number(right.kind === "imports"));
}

function toEntry(graph: Graph, { file, path, line, owner, depth, kind, cause }: Reached): ReachedEntry {
  return {
    name: file.symbols[owner]?.name ?? basename(path),
    path,
    line,
    depth,
    kind,
    cause: typeof cause === "string" ? cause : getQualifiedName(cause),
    resolution: getResolution(graph, file),
  };
}
