import { TOP_LEVEL } from "../../parse/facts.ts";
import { removeDuplicates } from "../model/collections.ts";
import type { EdgeKind } from "../edge_kinds.ts";
import { type Edge, findIncomingEdges, getEdgeSource, type UnresolvedSite } from "../edges.ts";
import type { Graph } from "../graph.ts";
import { getParentSymbol, type GraphSymbol, listWithDescendants, type SourceFile } from "../model/source_file.ts";
import type { TraversalBudget } from "../traversal_budget.ts";

/** A file that a change affects, with the first location of the dependency. */
export interface Dependent {
  file: SourceFile;
  path: string;
  line: number;
  owner: number;
  kind: EdgeKind;
  /** The dependency at that location: a symbol, or the path of an imported file. */
  cause: GraphSymbol | string;
}

/** One level of the breadth-first traversal from the change. */
export interface TraversalLevel {
  /** Excludes files of earlier levels. */
  reached: Dependent[];
  unresolved: UnresolvedSite[];
  /** Whether the next level has a non-empty frontier. */
  hasNext(): boolean;
}

/** Yields the transitive dependents of the `changed` symbols, one level at a time. Levels are computed lazily. The traversal ends before a level, other than the first, that would exceed `budget`. */
export function* traverseSymbolDependents(
  graph: Graph,
  changed: GraphSymbol[],
  kinds: readonly EdgeKind[],
  budget: TraversalBudget,
): Generator<TraversalLevel> {
  const seen = new Set(
    changed.flatMap((symbol) => [...listWithDescendants(symbol), ...graph.hierarchy.listMembers(symbol)]),
  );
  const paths = new Set<string>();
  for (let frontier = [...seen], levelKinds = kinds; frontier.length > 0;) {
    // The first level skips no definition, so that all of its unresolved references are reported.
    const isOptional = levelKinds !== kinds;
    const visited = isOptional ? seen : undefined;
    const { edges, unresolved } = findIncomingEdges(graph, frontier, {
      kinds: levelKinds,
      visited,
      budget,
      isOptional,
      includesAmbiguous: true,
    });
    if (isOptional && budget.isExceeded) return;
    const seenFiles = new Set(seen.values().map(({ file }) => file));
    const crossingEdges = edges.filter((edge) => !seenFiles.has(edge.file) || !seen.has(getEdgeSource(edge)!));
    const listNewSymbols = (edge: Edge): GraphSymbol[] =>
      edge.owner === TOP_LEVEL ? [] : listAffectedSymbols(getEdgeSource(edge)!).filter((symbol) => !seen.has(symbol));
    let nextFrontier: GraphSymbol[] | undefined;
    const hasNext = (): boolean =>
      nextFrontier ? nextFrontier.length > 0 : crossingEdges.some((edge) => listNewSymbols(edge).length > 0);
    yield { reached: selectFirstPerFile(crossingEdges.map(toDependent), paths), unresolved, hasNext };
    if (budget.isExceeded) return;
    frontier = nextFrontier = removeDuplicates(crossingEdges.flatMap(listNewSymbols));
    for (const symbol of frontier) seen.add(symbol);
    // Overriding methods are affected by a change to the method itself, but not by a change to its dependencies.
    levelKinds = kinds.filter((kind) => kind !== "overrides" && kind !== "implements");
  }
}

/** Yields the files that transitively import the `changed` files or use their definitions, one level at a time. */
export function* traverseFileDependents(
  graph: Graph,
  changed: string[],
  kinds: readonly EdgeKind[],
  budget: TraversalBudget,
): Generator<TraversalLevel> {
  const paths = new Set(changed);
  const shouldSkip = ({ path }: SourceFile): boolean => paths.has(path);
  const explicitKinds = kinds.filter((kind) => kind !== "overrides");
  for (let frontier = changed, isFirst = true; frontier.length > 0; isFirst = false) {
    // File-level imports cover all dependents, but a direct user can be closer than its import chain suggests.
    const files = graph.getFiles(frontier).filter((file) => isFirst || !hasFileLevelImports(file));
    const symbols = files.flatMap((file) => file.symbols);
    const { edges, unresolved } = findIncomingEdges(graph, symbols, {
      kinds: explicitKinds,
      shouldSkip,
      isStatic: !isFirst,
      budget,
      isOptional: !isFirst,
    });
    if (!isFirst && budget.isExceeded) return;
    const importers = kinds.includes("imports") ? frontier.flatMap((path) => findImportSites(graph, path)) : [];
    const reached = selectFirstPerFile([...edges.map(toDependent), ...importers], paths);
    frontier = reached.map(({ path }) => path);
    yield {
      reached,
      unresolved: unresolved.filter(createExportedNameFilter(symbols)),
      hasNext: () => reached.length > 0,
    };
    budget.addFiles(reached.map(({ file }) => file));
    if (budget.isExceeded) return;
  }
}

/** Finds the import statements that load `path`. */
export function findImportSites(graph: Graph, path: string): Dependent[] {
  return graph.getFiles(graph.listImporters(path)).flatMap((file) => {
    const imported = graph.getModuleSystem(file)
      ? file.links.imports.find((it) => graph.resolveImportPaths(file, it).includes(path))!
      : graph.nameMatcher.findImport(file, path)!;
    return [{ file, path: file.path, line: imported.line, owner: TOP_LEVEL, kind: "imports", cause: path }];
  });
}

function hasFileLevelImports({ family }: SourceFile): boolean {
  return family === "javascript" || family === "python";
}

function createExportedNameFilter(symbols: GraphSymbol[]): (site: UnresolvedSite) => boolean {
  const names = new Set(symbols.filter(({ exported }) => exported).map(({ name }) => name));
  return ({ name }) => names.has(name);
}

/** Outside code cannot name a closure or a field initializer, so the enclosing definition is affected too. */
function listAffectedSymbols(symbol: GraphSymbol): GraphSymbol[] {
  const parent = getParentSymbol(symbol);
  const isPartOfParent = symbol.parent !== TOP_LEVEL && (symbol.kind !== "method" || parent?.kind !== "class");
  return parent && isPartOfParent && parent.kind !== "module" ? [symbol, ...listAffectedSymbols(parent)] : [symbol];
}

function toDependent({ file, line, owner, kind, to }: Edge): Dependent {
  return { file, path: file.path, line, owner, kind, cause: to };
}

/** Selects one entry for each file not yet in `paths`, and adds the file to `paths`. Prefers calls. */
function selectFirstPerFile(dependents: Dependent[], paths: Set<string>): Dependent[] {
  const getRank = ({ kind }: Dependent): number => kind === "calls" ? 0 : kind === "imports" ? 2 : 1;
  return dependents.toSorted((left, right) => getRank(left) - getRank(right) || left.line - right.line)
    .filter(({ path }) => !paths.has(path) && paths.add(path));
}
