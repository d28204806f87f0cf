import { type AccessPath, getLastSegment } from "../parse/access_path.ts";
import type { Reference, ReferenceGroup } from "../parse/facts.ts";
import { findAliasesAndUsers } from "./aliases.ts";
import { removeDuplicates } from "./model/collections.ts";
import { DispatchResolver } from "./dispatch.ts";
import type { EdgeKind } from "./edge_kinds.ts";
import type { Graph } from "./graph.ts";
import { type GraphSymbol, isConstructor, isType, type SourceFile } from "./model/source_file.ts";
import { isFileLocal } from "./modules/name_matcher.ts";
import type { TraversalBudget } from "./traversal_budget.ts";
import { isSelectableOverload } from "./overloads.ts";
import { extractSymbols, toValues, type Value } from "./model/values.ts";

/** A source location where a definition, or a file's top-level code, depends on another definition. */
export interface Edge {
  kind: EdgeKind;
  file: SourceFile;
  line: number;
  /** The index of the enclosing definition in `file.symbols`, which `getEdgeSource` loads only when it is needed. */
  owner: number;
  to: GraphSymbol;
  /** The interface or base class method that the call names, if the call may dispatch to `to` at run time. */
  via?: GraphSymbol;
}

export interface UnresolvedSite {
  file: SourceFile;
  line: number;
  owner: number;
  name: string;
}

export interface Edges {
  edges: Edge[];
  /** References that could not be resolved and may therefore be missing from `edges`. */
  unresolved: UnresolvedSite[];
  /** The number of references that resolve outside the checkout, to a built-in or a dependency. */
  external: number;
}

export interface EdgeFilter {
  kinds: readonly EdgeKind[];
  /** Returns true for files to exclude from the search. */
  shouldSkip?: (file: SourceFile) => boolean;
  /** Definitions whose edges are not needed, so their references need not be resolved. */
  visited?: ReadonlySet<GraphSymbol>;
  /** If true, omits calls that reach a method only through an interface or a base class. */
  isStatic?: boolean;
  /** If true, a C or C++ reference that fits several definitions, all of which are targets, gets an edge to one. */
  includesAmbiguous?: boolean;
  /** Is charged for the files to read. If that exceeds it and `isOptional` is true, no edge is found. */
  budget?: TraversalBudget;
  isOptional?: boolean;
}

/** Finds the edges that end at any of `targets`. Reads only files that use the name of a target. */
export function findIncomingEdges(
  graph: Graph,
  targets: GraphSymbol[],
  { kinds, shouldSkip, visited, isStatic, budget, isOptional, includesAmbiguous }: EdgeFilter,
): Edges {
  const found: Edges = { edges: [], unresolved: [], external: 0 };
  const targetsBySymbol = buildTargetsBySymbol(graph, targets);
  const targetNames = new Set([...targetsBySymbol.keys()].map(({ name }) => name));
  const dispatch = new DispatchResolver(graph, isStatic ? [] : targets);
  const symbolSet = new Set(targetsBySymbol.keys());
  // Another file's use of a local function's name matters only as an unresolved reference, which is not needed then.
  const searchedSymbols = visited ? [...symbolSet].filter((symbol) => !isFileLocal(symbol)) : symbolSet;
  const { names, files } = findAliasesAndUsers(graph, symbolSet, searchedSymbols);
  budget?.addFiles(files);
  if (isOptional && budget?.isExceeded) return found;

  const findReachedTargets = (
    file: SourceFile,
    accessPath: AccessPath,
    symbols: GraphSymbol[],
  ): Pick<Edge, "to" | "via">[] => {
    const direct = removeDuplicates(symbols.flatMap((symbol) => targetsBySymbol.get(symbol) ?? []));
    const dispatched = dispatch.findTargets(file, accessPath).filter((it) => !direct.includes(it));
    return [...direct.map((to) => ({ to })), ...dispatched.map((to) => ({ to, via: symbols[0] }))];
  };

  const resolveCallee = (file: SourceFile, { accessPath, name }: ReferenceGroup): Value[] => {
    const isPlainName = includesAmbiguous && file.family === "c" && accessPath === name;
    const candidates = isPlainName ? graph.nameMatcher.listCandidates(file, name) : [];
    return candidates.length > 0 && candidates.every((candidate) => symbolSet.has(candidate))
      ? toValues(candidates.filter((candidate) => candidate.file === candidates[0].file))
      : graph.resolver.resolveCallee(file, accessPath);
  };

  for (const file of files) {
    if (shouldSkip?.(file)) continue;
    // Only a module system can resolve an access path that does not end with a name.
    const groups = graph.getModuleSystem(file)
      ? file.references.findByNames(names, true)
      : file.loadReferencesTo(names);
    for (const group of groups) {
      if (visited && group.hasOnlyOwners((owner) => visited.has(file.symbols[owner]))) continue;
      const callee = resolveCallee(file, group);
      const symbols = extractSymbols(callee);
      const reached = symbols.length > 0 ? findReachedTargets(file, group.accessPath, symbols) : [];
      const isUnresolved = symbols.length === 0 && targetNames.has(group.name);
      if (reached.length === 0 && !isUnresolved) continue;
      for (const reference of group.listReferences()) {
        if (!kinds.includes(reference.kind)) continue;
        if (isUnresolved) recordUnresolved(found, file, reference, callee);
        for (const { to, via } of reached) {
          // Only a call of a class reaches its constructor.
          const isMatch = (reference.kind === "calls" || via || symbols.includes(to)) &&
            isSelectableOverload(to, reference);
          if (isMatch) found.edges.push(createEdge(file, reference, to, via));
        }
      }
    }
  }
  const { hierarchy } = graph;
  for (const to of targets) {
    if (kinds.includes("implements") && !isStatic) {
      found.edges.push(...hierarchy.findImplementers(to).map((it) => createImplicitEdge("implements", it, to)));
    }
    if (kinds.includes("overrides")) {
      found.edges.push(...hierarchy.findOverridingMethods(to).map((it) => createImplicitEdge("overrides", it, to)));
    }
  }
  return found;
}

/** Finds the edges that start at any of `sources`. */
export function findOutgoingEdges(graph: Graph, sources: GraphSymbol[], { kinds }: EdgeFilter): Edges {
  const found: Edges = { edges: [], unresolved: [], external: 0 };
  for (const source of sources) {
    const { file } = source;
    for (const reference of file.references.listByOwner(source.index)) {
      if (!kinds.includes(reference.kind)) continue;
      const callee = graph.resolver.resolveCallee(file, reference.accessPath);
      const symbols = removeDuplicates(extractSymbols(callee));
      for (const to of symbols) {
        if (isSelectableOverload(to, reference)) found.edges.push(createEdge(file, reference, to));
      }
      if (symbols.length === 0) recordUnresolved(found, file, reference, callee);
    }
    const { hierarchy } = graph;
    if (kinds.includes("implements") && isType(source)) {
      found.edges.push(...hierarchy.findInterfaces(source).map((to) => createImplicitEdge("implements", source, to)));
    }
    if (kinds.includes("overrides")) {
      found.edges.push(
        ...hierarchy.findOverriddenMethods(source).map((to) => createImplicitEdge("overrides", source, to)),
      );
    }
  }
  return found;
}

function createEdge(file: SourceFile, { kind, line, owner }: Reference, to: GraphSymbol, via?: GraphSymbol): Edge {
  return { kind, file, line, owner, to, via };
}

/** Returns the definition that contains `edge`, or undefined for top-level code. */
export function getEdgeSource({ file, owner }: Pick<Edge, "file" | "owner">): GraphSymbol | undefined {
  return file.symbols[owner];
}

/** Creates an edge that is derived from the type hierarchy and has no reference in the source. */
function createImplicitEdge(kind: EdgeKind, from: GraphSymbol, to: GraphSymbol): Edge {
  return { kind, file: from.file, line: from.line, owner: from.index, to };
}

/** Ignores kind `references`: its target may be an attribute or a module, which is not a definition. */
function recordUnresolved(
  found: Edges,
  file: SourceFile,
  { kind, accessPath, line, owner }: Reference,
  callee: Value[],
): void {
  if (kind === "references") return;
  if (callee.some((value) => value.kind === "external")) found.external++;
  else found.unresolved.push({ file, line, owner, name: getLastSegment(accessPath) });
}

/** Maps each symbol that a reference may name to the targets that it reaches: calling a class runs its constructor. */
function buildTargetsBySymbol(graph: Graph, targets: GraphSymbol[]): Map<GraphSymbol, GraphSymbol[]> {
  const targetsBySymbol = new Map(targets.map((target) => [target, [target]]));
  for (const constructor of targets.filter(isConstructor)) {
    for (const type of graph.hierarchy.findDeclaringTypes(constructor)) {
      targetsBySymbol.set(type, [...targetsBySymbol.get(type) ?? [], constructor]);
    }
  }
  return targetsBySymbol;
}
