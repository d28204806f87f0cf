import { basename } from "../../base/paths.ts";
import { isTestPath } from "../../base/test_paths.ts";
import { listDegradedFiles } from "../index/contents.ts";
import type { IndexedFile } from "../index/file_list.ts";
import { findContentIdsByNames } from "../index/storage/graph_storage.ts";
import { findContentIdsByWords } from "../index/storage/text_storage.ts";
import { type Family, type Language, LANGUAGES } from "../languages/catalog.ts";
import { estimateDefinitions } from "../languages/definition_guesses.ts";
import { type Import, TOP_LEVEL } from "../parse/facts.ts";
import { Hierarchy } from "./hierarchy.ts";
import { getOrCompute, removeDuplicates } from "./model/collections.ts";
import { getDirectory } from "./model/paths.ts";
import { type GraphSymbol, SourceFile } from "./model/source_file.ts";
import { extractModules, type Value } from "./model/values.ts";
import { GoModules } from "./modules/go.ts";
import { JavaScriptModules } from "./modules/javascript.ts";
import type { GraphSource, ModuleContext, ModuleSystem } from "./modules/module_system.ts";
import { getModuleName, NameMatcher } from "./modules/name_matcher.ts";
import { PythonModules } from "./modules/python.ts";
import { ParseRequests } from "./parse_requests.ts";
import { Resolver } from "./resolver.ts";

const graphs = new WeakMap<GraphSource, Graph>();

export function getGraph(index: GraphSource): Graph {
  if (!graphs.has(index)) graphs.set(index, new Graph(index));
  return graphs.get(index)!;
}

/** The code graph of one state of a checkout. It is computed lazily and caches the results of queries. */
export class Graph implements ModuleContext {
  readonly resolver = new Resolver(this);
  readonly hierarchy = new Hierarchy(this);
  readonly nameMatcher = new NameMatcher(this);
  readonly requests: ParseRequests;

  readonly #moduleSystems: Partial<Record<Family, ModuleSystem>> = {
    go: new GoModules(this),
    javascript: new JavaScriptModules(this),
    python: new PythonModules(this),
  };
  readonly #files = new Map<string, SourceFile | undefined>();
  readonly #resolvedImports = new Map<Import, Value[]>();
  readonly #definitions = new Map<string, GraphSymbol[]>();
  #degradedPaths: Set<string> | undefined;
  #pathsByDirectory: Map<string, string[]> | undefined;
  #pathsByName: Map<string, string[]> | undefined;
  #hasTests: boolean | undefined;
  #importers: Map<string, string[]> | undefined;

  constructor(readonly index: GraphSource) {
    this.requests = new ParseRequests(index);
  }

  /** Returns undefined if references in `family` are matched by name only. */
  getModuleSystem({ family }: { family: Family }): ModuleSystem | undefined {
    return this.#moduleSystems[family];
  }

  get hasTests(): boolean {
    return this.#hasTests ??= this.index.files.keys().some(isTestPath);
  }

  /** The files that could not be parsed. */
  get degradedPaths(): ReadonlySet<string> {
    return this.#degradedPaths ??= new Set(listDegradedFiles(this.index).map(([path]) => path));
  }

  has(path: string): boolean {
    return this.index.files.has(path);
  }

  getFile(path: string): SourceFile | undefined {
    return this.#getSourceFile(path, () => this.index.files.get(path));
  }

  #getSourceFile(path: string, getIndexed: () => IndexedFile | undefined): SourceFile | undefined {
    return getOrCompute(this.#files, path, () => {
      const indexed = getIndexed();
      const family = LANGUAGES[indexed?.language as Language]?.family;
      const onPendingRead = this.index.pending.has(path) ? () => this.requests.addFile(path) : undefined;
      return indexed && family && new SourceFile(this.index.database, indexed, family, onPendingRead);
    });
  }

  /** Returns the symbols of `path`, which are guessed from its text if it is not parsed yet. */
  listSymbolsOrGuesses(path: string): GraphSymbol[] {
    const file = this.getFile(path);
    if (!file || !this.index.pending.has(path)) return file?.symbols ?? [];
    const guesses = estimateDefinitions(this.index.files.get(path)!.language!, this.index.readText(path).split("\n"));
    this.requests.addFile(path);
    return guesses.map((guess, index) => {
      const receiver = guesses[guess.parent]?.name ?? "";
      return {
        ...guess,
        parent: TOP_LEVEL,
        line: guess.lineStart,
        valuePaths: [],
        receiver,
        signature: "",
        file,
        index,
      };
    });
  }

  getFiles(paths: Iterable<string>): SourceFile[] {
    return Array.from(paths, (path) => this.getFile(path)).filter((file) => file !== undefined);
  }

  listPathsInDirectory(directory: string): string[] {
    return (this.#pathsByDirectory ??= Map.groupBy(this.index.files.keys(), getDirectory)).get(directory) ?? [];
  }

  listPathsByBasename(name: string): string[] {
    return (this.#pathsByName ??= Map.groupBy(this.index.files.keys(), basename)).get(name) ?? [];
  }

  /** Finds the files that define or use (per `column`) any of `names`, ignoring case. */
  findFilesByNames(column: "defined" | "used", names: string[]): SourceFile[] {
    const { database, files } = this.index;
    this.requests.addNames(column, names);
    const fileIndexes = files.findIndexesByContent(findContentIdsByNames(database, column, names));
    return fileIndexes.map((fileIndex) => this.#getSourceFile(files.paths[fileIndex], () => files.getFile(fileIndex))!);
  }

  findDefinitions(name: string): GraphSymbol[] {
    return getOrCompute(
      this.#definitions,
      name,
      () =>
        this.findFilesByNames("defined", [name]).flatMap(({ symbols }) =>
          symbols.filter((symbol) => symbol.name === name)
        ),
    );
  }

  resolveImport(file: SourceFile, imported: Import): Value[] {
    return getOrCompute(
      this.#resolvedImports,
      imported,
      () => (this.getModuleSystem(file) ?? this.nameMatcher).resolveImport(file, imported),
    );
  }

  /** Returns the paths of the files that `imported` loads. */
  resolveImportPaths(file: SourceFile, imported: Import): string[] {
    const modules = extractModules(this.resolveImport(file, imported));
    const submodules = modules.filter(({ directory }) => directory !== undefined).flatMap((module) =>
      (imported.names ?? []).flatMap((name) =>
        extractModules(this.getModuleSystem(file)!.resolveExport({ ...module, paths: [] }, name))
      )
    );
    return [...modules, ...submodules].flatMap(({ paths }) => paths).filter((path) => path !== file.path);
  }

  /** Lists the files that `path` imports. */
  listImports(path: string): string[] {
    const file = this.getFile(path);
    return file
      ? removeDuplicates(file.links.imports.flatMap((imported) => this.resolveImportPaths(file, imported)))
      : [];
  }

  /** Lists the parsed files that import `path`, sorted. */
  listImporters(path: string): string[] {
    const { database, files, pending } = this.index;
    const moduleName = getModuleName(path);
    this.requests.addNames("used", [moduleName]);
    // An import that is matched by name spells the module's name, so only the files with that word are read.
    const contentIds = findContentIdsByWords(database, [moduleName]);
    const candidates = contentIds
      ? files.findIndexesByContent(contentIds).map((index) => files.paths[index])
      : files.paths;
    const nameMatches = this.getFiles(candidates.filter((candidate) => !pending.has(candidate)))
      .filter((file) => !this.getModuleSystem(file) && this.nameMatcher.findImport(file, path));
    return [...this.#getExactImporters().get(path) ?? [], ...nameMatches.map((file) => file.path)].sort();
  }

  /** Maps a path to its importers that have a module system. The first call reads the imports of all such files. */
  #getExactImporters(): Map<string, string[]> {
    if (this.#importers) return this.#importers;
    const importers = this.#importers = new Map<string, string[]>();
    for (const { path, language } of this.index.files.values()) {
      if (!language || !this.getModuleSystem(LANGUAGES[language]) || this.index.pending.has(path)) continue;
      for (const imported of this.listImports(path)) getOrCompute(importers, imported, () => []).push(path);
    }
    return importers;
  }
}
