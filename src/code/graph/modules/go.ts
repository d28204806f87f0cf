import { type Import, TOP_LEVEL } from "../../parse/facts.ts";
import { findFirstNonEmpty, getOrCompute } from "../model/collections.ts";
import { computePathDistance, getDirectory, joinPath, listAncestorDirectories } from "../model/paths.ts";
import type { GraphSymbol, SourceFile } from "../model/source_file.ts";
import { EXTERNAL, extractModules, type ModuleValue, toValues, type Value } from "../model/values.ts";
import type { ModuleContext, ModuleSystem } from "./module_system.ts";
import { listStarSources } from "./star_exports.ts";

const PREDECLARED = new Set(
  `any append bool byte cap clear close comparable complex copy delete error float32 float64 imag int int8 int16 int32
  int64 len make max min new panic print println real recover rune string uint uint8 uint16 uint32 uint64 uintptr`
    .split(/\s+/),
);

interface GoModule {
  /** The import path of the module's directory. */
  name: string;
  directory: string;
}

export class GoModules implements ModuleSystem {
  readonly #graph: ModuleContext;
  readonly #packages = new Map<string, Map<string | undefined, SourceFile[]>>();
  readonly #declarations = new Map<SourceFile[], Map<string, GraphSymbol[]>>();
  readonly #importable = new Map<string, Value[]>();
  #modules: GoModule[] | undefined;

  constructor(graph: ModuleContext) {
    this.#graph = graph;
  }

  resolveImport(file: SourceFile, { specifier }: Import): Value[] {
    if (specifier.startsWith(".")) return this.#findImportablePackage(joinPath(getDirectory(file.path), specifier));
    const modules = this.#modules ??= this.#graph.listPathsByBasename("go.mod").flatMap((path) =>
      this.#readGoMod(path)
    );
    const matchingModules = modules.filter(({ name }) => `${specifier}/`.startsWith(`${name}/`)).sort((left, right) =>
      right.name.length - left.name.length ||
      computePathDistance(file.path, `${left.directory}/go.mod`) -
        computePathDistance(file.path, `${right.directory}/go.mod`)
    );
    const directories = [
      ...matchingModules.map(({ name, directory }) => joinPath(directory, specifier.slice(name.length))),
      ...listAncestorDirectories(file.path).map((directory) => joinPath(directory, "vendor", specifier)),
      ...modules.length === 0 ? listCandidateDirectories(specifier) : [],
    ];
    const found = findFirstNonEmpty(directories, (directory) => this.#findImportablePackage(directory));
    return found.length > 0 || matchingModules.length > 0 ? found : EXTERNAL;
  }

  resolveTopLevelName(file: SourceFile, name: string): Value[] {
    const declared = this.#findDeclarations(file, name);
    if (declared.length > 0) return declared;
    const imported = file.links.imports.find((it) => it.implicit && this.#getLocalName(file, it) === name);
    if (imported) return this.#graph.resolveImport(file, imported);
    if (PREDECLARED.has(name)) return EXTERNAL;
    return findFirstNonEmpty(listStarSources(this.#graph, file), (source) => this.#findDeclarations(source, name));
  }

  resolveExport({ paths }: ModuleValue, name: string): Value[] {
    return this.#findDeclarations(this.#graph.getFile(paths[0])!, name);
  }

  /** Returns the files of the package of `file`: those in the same directory with the same package name. */
  listPackageFiles(file: SourceFile): SourceFile[] {
    return this.#listPackages(getDirectory(file.path)).get(file.links.packageName) ?? [file];
  }

  /** Returns several values if files for different platforms each declare `name`. */
  #findDeclarations(file: SourceFile, name: string): Value[] {
    const declarations = getOrCompute(this.#declarations, this.listPackageFiles(file), (files) =>
      Map.groupBy(
        files.flatMap(({ symbols }) => symbols.filter(({ parent, receiver }) => parent === TOP_LEVEL && !receiver)),
        (symbol) => symbol.name,
      ));
    return toValues(declarations.get(name) ?? []);
  }

  #listPackages(directory: string): Map<string | undefined, SourceFile[]> {
    return getOrCompute(this.#packages, directory, () => {
      const files = this.#graph.getFiles(
        this.#graph.listPathsInDirectory(directory).filter((path) => path.endsWith(".go")),
      );
      return Map.groupBy(files, ({ links }) => links.packageName);
    });
  }

  /** Skips external test packages and `main` packages (code generators), which may share a library's directory. */
  #findImportablePackage(directory: string): Value[] {
    return getOrCompute(this.#importable, directory, () => {
      const [, files = []] = [...this.#listPackages(directory)].find(([name]) => name && !/^main$|_test$/.test(name)) ??
        [];
      const paths = files.map(({ path }) => path).filter((path) => !path.endsWith("_test.go"));
      return paths.length > 0 ? [{ kind: "module", family: "go", paths }] : [];
    });
  }

  /** The name of a package outside the checkout is derived from its import path by Go's naming conventions. */
  #getLocalName(file: SourceFile, imported: Import): string | undefined {
    const [module] = extractModules(this.#graph.resolveImport(file, imported));
    if (module) return this.#graph.getFile(module.paths[0])?.links.packageName;
    return imported.specifier.replace(/[./]v\d+$/, "").replace(/^.*\/(?:go-)?|[-.]go$/g, "");
  }

  /** Reads the module that the `go.mod` at `path` declares, and the modules that it replaces with directories. */
  #readGoMod(path: string): GoModule[] {
    const text = this.#graph.index.readText(path);
    const declarations = text.matchAll(
      /^[ \t]*module[ \t]+"?([^\s"]+)|^[ \t]*(?:replace[ \t]+)?(\S+)(?: \S+)?[ \t]+=>[ \t]+(\.\S*)/gm,
    );
    return Array.from(declarations, ([, moduleName, replaced, target = ""]) => (
      { name: moduleName ?? replaced, directory: joinPath(getDirectory(path), target) }
    ));
  }
}

/** Without a `go.mod` the checkout's import path is unknown, so any suffix of `specifier` may be a directory in it. */
function listCandidateDirectories(specifier: string): string[] {
  const segments = specifier.split("/");
  return [`src/${specifier}`, ...segments.map((_, index) => segments.slice(index).join("/")).slice(1)];
}
