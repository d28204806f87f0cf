import { type AccessPath, getLastSegment, isName } from "../parse/access_path.ts";
import type { Graph } from "./graph.ts";
import { type GraphSymbol, isVariable, type SourceFile } from "./model/source_file.ts";
import { extractSymbols } from "./model/values.ts";

/** An alias declared in a file. `original` is "" if the target is a definition index or a module. */
type SymbolAlias = [original: string, name: string, accessPath: AccessPath];

const aliasCache = new WeakMap<SourceFile, SymbolAlias[]>();

/** Finds every name under which `symbols` are exported or aliased, and the files that may refer to them. Outside their own files, only `searchedSymbols` are looked for. */
export function findAliasesAndUsers(
  graph: Graph,
  symbols: Set<GraphSymbol>,
  searchedSymbols: Iterable<GraphSymbol> = symbols,
): { names: Set<string>; files: Set<SourceFile> } {
  const names = new Set([...symbols].map(({ name }) => name));
  const families = new Set([...symbols].map(({ file }) => file.family));
  const files = new Set([...symbols].map(({ file }) => file));
  // Each iteration looks up the names that the previous one found, so that aliases of aliases are found too.
  for (
    let newNames = [...new Set(Array.from(searchedSymbols, ({ name }) => name))], definingFiles = [...files];
    newNames.length + definingFiles.length > 0;
    definingFiles = []
  ) {
    const users = findCandidateUsers(graph, newNames).filter(({ family }) => families.has(family));
    newNames = [];
    for (const file of new Set([...definingFiles, ...users])) {
      files.add(file);
      // A language that is matched by name records no aliases.
      if (!graph.getModuleSystem(file)) continue;
      for (const [original, name, accessPath] of listSymbolAliases(file)) {
        if (names.has(name) || (original && !names.has(original))) continue;
        if (!extractSymbols(graph.resolver.resolveCallee(file, accessPath)).some((symbol) => symbols.has(symbol))) {
          continue;
        }
        names.add(name);
        newNames.push(name);
      }
    }
  }
  return { names, files };
}

/** If there are more `names` than files, nearly every file uses one, so the lookup is skipped. */
function findCandidateUsers(graph: Graph, names: string[]): SourceFile[] {
  const { files, pending } = graph.index;
  return names.length > files.size && pending.count === 0
    ? graph.getFiles([...files.keys()].sort())
    : graph.findFilesByNames("used", names);
}

function listSymbolAliases(file: SourceFile): SymbolAlias[] {
  return aliasCache.getOrInsertComputed(file, () => {
    const variables = file.symbols.filter(isVariable).flatMap(({ name, valuePaths }) =>
      valuePaths.map((it) => [name, it])
    );
    return [...file.links.aliases.map(([, name, accessPath]) => [name, accessPath]), ...variables].flatMap(
      ([name, accessPath]): SymbolAlias[] => {
        const original = getLastSegment(accessPath);
        if (original === name || (!isName(original) && original !== accessPath)) return [];
        return [[isName(original) ? original : "", name, accessPath]];
      },
    );
  });
}
