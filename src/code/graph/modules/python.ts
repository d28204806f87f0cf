import { basename } from "../../../base/paths.ts";
import { type Import, TOP_LEVEL } from "../../parse/facts.ts";
import { getOrCompute, removeDuplicates } from "../model/collections.ts";
import { getDirectory, joinPath, listAncestorDirectories, sortByPathDistance } from "../model/paths.ts";
import type { SourceFile } from "../model/source_file.ts";
import { EXTERNAL, type ModuleValue, toValues, type Value } from "../model/values.ts";
import type { ModuleContext, ModuleSystem } from "./module_system.ts";
import { findThroughStarImports, listStarSources, resolveAliases } from "./star_exports.ts";

const PACKAGE_FILE = "__init__.py";
const SOURCE_DIRECTORIES = ["", "src", "lib"];
const BUILT_INS = new Set(
  `abs all any bool bytearray bytes callable chr classmethod compile complex delattr dict dir divmod enumerate eval exec
  filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len list locals
  map max memoryview min next object oct open ord pow print property range repr reversed round set setattr slice sorted
  staticmethod str sum super tuple type vars zip Exception StopIteration`.split(/\s+/),
);

export class PythonModules implements ModuleSystem {
  readonly #graph: ModuleContext;
  readonly #roots = new Map<string, string[]>();
  readonly #absoluteImports = new Map<string, Value[]>();
  readonly #starSources = new Map<SourceFile, SourceFile[]>();
  #sourceDirectories: Set<string> | undefined;
  #topLevelPackages: Map<string, string[]> | undefined;

  constructor(graph: ModuleContext) {
    this.#graph = graph;
  }

  resolveImport(file: SourceFile, { specifier }: Import): Value[] {
    const dotCount = specifier.match(/^\.*/)![0].length;
    const names = specifier.slice(dotCount).split(".");
    if (dotCount > 0) return this.#resolveModule(joinPath(file.path, "../".repeat(dotCount), ...names));
    return getOrCompute(this.#absoluteImports, `${getDirectory(file.path)}/${specifier}`, () => {
      const topLevelStem = this.#findTopLevelModule(file.path, names[0]);
      return topLevelStem === undefined ? EXTERNAL : this.#resolveModule(joinPath(topLevelStem, ...names.slice(1)));
    });
  }

  resolveTopLevelName(file: SourceFile, name: string): Value[] {
    // Importing a submodule makes its name a global of the package.
    const directory = basename(file.path) === PACKAGE_FILE ? getDirectory(file.path) : undefined;
    const found = this.resolveExport({ kind: "module", family: "python", paths: [file.path], directory }, name);
    return found.length === 0 && (BUILT_INS.has(name) || /(?:Error|Warning)$/.test(name)) ? EXTERNAL : found;
  }

  resolveExport({ paths, directory }: ModuleValue, name: string): Value[] {
    const found = this.#graph.getFiles(paths).flatMap((file) => this.#findName(file, name));
    return found.length > 0 || directory === undefined ? found : this.#resolveModule(joinPath(directory, name));
  }

  #findName(file: SourceFile, name: string): Value[] {
    const isNameExported = ({ links }: SourceFile): boolean => links.publicNames?.includes(name) ?? name[0] !== "_";
    // A later star import overwrites an earlier one's names.
    const getSources = (importer: SourceFile): SourceFile[] =>
      getOrCompute(this.#starSources, importer, () => listStarSources(this.#graph, importer).reverse()).filter(
        isNameExported,
      );
    return findThroughStarImports(file, getSources, (source) => [
      ...toValues(source.findDeclarations(TOP_LEVEL, name)),
      ...resolveAliases(this.#graph, source, name),
    ]);
  }

  /** Resolves the module or package whose path without an extension is `stem`. */
  #resolveModule(stem: string): Value[] {
    const [packageFile] = this.#listModuleFiles(joinPath(stem, "__init__"));
    if (packageFile) return [{ kind: "module", family: "python", paths: [packageFile], directory: stem }];
    const [moduleFile] = this.#listModuleFiles(stem);
    if (moduleFile) return [{ kind: "module", family: "python", paths: [moduleFile] }];
    return this.#hasSourceFiles(stem) ? [{ kind: "module", family: "python", paths: [], directory: stem }] : [];
  }

  #listModuleFiles(stem: string): string[] {
    return [`${stem}.py`, `${stem}.pyi`].filter((path) => this.#graph.has(path));
  }

  /** Finds the first segment of an absolute import. A directory without `__init__.py` is tried last, as in Python. */
  #findTopLevelModule(importer: string, name: string): string | undefined {
    const stems = this.#listSearchRoots(importer).map((root) => joinPath(root, name));
    return stems.find((stem) => this.#isPackage(stem) || this.#listModuleFiles(stem).length > 0) ??
      sortByPathDistance(importer, this.#findTopLevelPackages(name))[0] ??
      stems.find((stem) => this.#hasSourceFiles(stem));
  }

  /** Lists the directories that may be on the search path of `importer`: its ancestors that are not packages. */
  #listSearchRoots(importer: string): string[] {
    return getOrCompute(
      this.#roots,
      getDirectory(importer),
      () =>
        listAncestorDirectories(importer).filter((directory) => directory === "" || !this.#isPackage(directory))
          .flatMap((directory) => SOURCE_DIRECTORIES.map((name) => joinPath(directory, name))),
    );
  }

  /** Finds top-level packages called `name` anywhere in the checkout, since a monorepo has its projects installed. */
  #findTopLevelPackages(name: string): string[] {
    this.#topLevelPackages ??= Map.groupBy(
      this.#graph.listPathsByBasename(PACKAGE_FILE).map(getDirectory).filter((directory) =>
        !listAncestorDirectories(directory).some((ancestor) => ancestor !== "" && this.#isPackage(ancestor))
      ),
      (directory) => basename(directory || this.#graph.index.root),
    );
    return this.#topLevelPackages.get(name) ?? [];
  }

  #isPackage(directory: string): boolean {
    return this.#graph.has(directory ? `${directory}/${PACKAGE_FILE}` : PACKAGE_FILE);
  }

  #hasSourceFiles(directory: string): boolean {
    this.#sourceDirectories ??= new Set(
      removeDuplicates([...this.#graph.index.files.keys()].filter((path) => path.endsWith(".py")).map(getDirectory))
        .flatMap((directory) => [directory, ...listAncestorDirectories(directory)]),
    );
    return this.#sourceDirectories.has(directory);
  }
}
