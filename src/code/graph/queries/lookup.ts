import { isTestPath } from "../../../base/test_paths.ts";
import { DEFAULT_EXPORT, TOP_LEVEL } from "../../parse/facts.ts";
import { findFirstNonEmpty, removeDuplicates } from "../model/collections.ts";
import type { Graph } from "../graph.ts";
import { getDirectory, joinPath, stripExtension } from "../model/paths.ts";
import {
  getOwnerName,
  getParentSymbol,
  getQualifiedName,
  type GraphSymbol,
  isCallable,
  listSiblings,
} from "../model/source_file.ts";
import { extractSymbols, toValues } from "../model/values.ts";

/** Finds the indexed files that match `query`: the exact path, else the files in that directory, else by suffix. */
export function findPaths(graph: Graph, query: string): string[] {
  const path = toRelativePath(graph, query);
  if (graph.has(path)) return [path];
  const [{ paths }, prefix, suffix] = [graph.index.files, `${path}/`, `/${path}`];
  const pathsInDirectory = paths.filter((other) => path === "" || other.startsWith(prefix));
  if (pathsInDirectory.length > 0) return pathsInDirectory;
  return paths.filter((other) => other.endsWith(suffix));
}

/**
 * Finds the definitions that match `query`, best first. `query` is a name (`close`), optionally qualified
 * (`Pool.close`, `db.pool.Pool`, `Pool::close`) or prefixed with a path (`src/pool.ts:close`), or a location
 * (`src/pool.ts:12`).
 */
export function findSymbols(graph: Graph, query: string): GraphSymbol[] {
  const [, pathPrefix, rest] = query.trim().match(/^(.+?\.\w+(?=::|#)|[^:]+(?=:[^:]))(?:::|[:#])(.+)$/s) ?? [];
  const paths = pathPrefix === undefined ? [] : findPaths(graph, pathPrefix);
  if (paths.length > 0 && /^\d+$/.test(rest)) {
    return graph.getFiles(paths).flatMap(({ symbols }) => findEnclosingSymbol(symbols, Number(rest)));
  }

  const parts = (paths.length > 0 ? rest : query).trim().replace(/\(\)$|[(*)]/g, "").split(/::|\.(?!$)|(?<=\w)#|\\/);
  const name = parts.at(-1)!;
  const pathSet = new Set(paths);
  // A definition that was not guessed can be in any pending file that contains the name.
  graph.requests.addNames("used", [name]);
  if (paths.length === 1 && graph.index.pending.has(paths[0])) graph.requests.addFile(paths[0]);
  const definitions = graph.findDefinitions(name).filter(({ file }) => paths.length === 0 || pathSet.has(file.path));
  const qualifiedMatches = definitions.filter((symbol) => isQualifiedBy(symbol, parts.slice(0, -1)));
  // A qualifier that matches a type takes precedence over one that matches a file.
  const members = qualifiedMatches.filter((symbol) => getOwnerName(symbol) === parts.at(-2));
  const found = members.length > 0 ? members : qualifiedMatches;
  return sortByRank(found.length > 0 ? found : findIndirectSymbols(graph, parts, paths));
}

/** Selects top-level `candidates`, else non-fields, else all: `connect` matches the function before any method. */
export function selectPreferred(candidates: GraphSymbol[]): GraphSymbol[] {
  const isTopLevel = (symbol: GraphSymbol): boolean =>
    symbol.kind !== "method" && (getParentSymbol(symbol)?.kind ?? "module") === "module";
  const predicates = [isTopLevel, ({ kind }: GraphSymbol): boolean => kind !== "field", (): boolean => true];
  return findFirstNonEmpty(predicates, (predicate) => candidates.filter(predicate));
}

/** Returns a key shared by the definitions that callers see as one symbol, such as a Go function's platform versions. */
export function getSymbolKey(symbol: GraphSymbol): string {
  const { family, path } = symbol.file;
  if (family === "go") return `${getDirectory(path)}:${symbol.file.links.packageName}:${getQualifiedName(symbol)}`;
  const isDistinct = isCallable(symbol) || symbol.modifier === "local" || symbol.parent !== TOP_LEVEL;
  const siblings = listSiblings(symbol);
  if (!isDistinct || siblings.some(({ modifier }) => modifier === "variant")) return `${path}:${siblings[0].index}`;
  return `${path}:${symbol.index}`;
}

/** Formats `symbol` as a query that selects exactly it: `path:qualified_name`, or `path:line` if that is ambiguous. */
export function formatSymbolAddress(symbol: GraphSymbol): string {
  const [name, key] = [getQualifiedName(symbol), getSymbolKey(symbol)];
  const isAmbiguous = symbol.file.symbols.some((other) =>
    other.name === symbol.name && getQualifiedName(other) === name && getSymbolKey(other) !== key
  );
  return `${symbol.file.path}:${isAmbiguous ? symbol.line : name}`;
}

/** Finds the names that equal the last segment of `query`, ignoring case. */
export function findSimilarNames(graph: Graph, query: string): string[] {
  const lowercaseName = query.split(/[.:#]/).at(-1)!.toLowerCase();
  const symbols = graph.findFilesByNames("defined", [lowercaseName]).flatMap((file) => file.symbols);
  return removeDuplicates(symbols.filter(({ name }) => name.toLowerCase() === lowercaseName).map(getQualifiedName));
}

function toRelativePath({ index }: Graph, path: string): string {
  return joinPath(path.startsWith(`${index.root}/`) ? path.slice(index.root.length) : path);
}

export function findEnclosingSymbol(symbols: GraphSymbol[], line: number): GraphSymbol[] {
  const enclosingSymbols = symbols.filter(({ lineStart, lineEnd }) => lineStart <= line && line <= lineEnd);
  const declaredOnLine = enclosingSymbols.find((symbol) => symbol.line === line);
  return declaredOnLine ? [declaredOnLine] : enclosingSymbols.slice(-1);
}

/** Whether `qualifiers` appear in order among the directories, file name and enclosing definitions of `symbol`. */
function isQualifiedBy(symbol: GraphSymbol, qualifiers: string[]): boolean {
  const context = [...stripExtension(symbol.file.path).split("/"), ...getQualifiedName(symbol).split(".").slice(0, -1)];
  if (symbol.file.family === "go") context.unshift(symbol.file.links.packageName ?? "");
  let index = 0;
  return qualifiers.every((qualifier) => (index = context.indexOf(qualifier, index) + 1) > 0);
}

/** Finds symbols by a name that exists only as an export of `paths` or as an inherited member of a type. */
function findIndirectSymbols(graph: Graph, parts: string[], paths: string[]): GraphSymbol[] {
  const [name, typeName] = parts.toReversed();
  const { resolver } = graph;
  if (typeName !== undefined) {
    const types = graph.findDefinitions(typeName).filter(({ file }) => paths.length === 0 || paths.includes(file.path));
    return removeDuplicates(extractSymbols(resolver.applyStep(toValues(types), name)));
  }
  if (paths.length === 0 && name === DEFAULT_EXPORT) return [];
  const exporters = paths.length > 0 ? graph.getFiles(paths) : graph.findFilesByNames("defined", [name]);
  return removeDuplicates(
    exporters.flatMap((file) =>
      extractSymbols(
        graph.getModuleSystem(file)?.resolveExport({ kind: "module", family: file.family, paths: [file.path] }, name) ??
          [],
      )
    ),
  );
}

function sortByRank(symbols: GraphSymbol[]): GraphSymbol[] {
  const getRank = ({ file, parent, receiver, kind, exported }: GraphSymbol): number =>
    8 * Number(isTestPath(file.path)) + 4 * Number(kind === "field") +
    2 * Number(parent !== TOP_LEVEL || receiver !== "") +
    Number(!exported);
  return symbols.toSorted((left, right) => getRank(left) - getRank(right));
}
