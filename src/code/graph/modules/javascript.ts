import { DEFAULT_EXPORT, type Import, TOP_LEVEL } from "../../parse/facts.ts";
import { findFirstNonEmpty, getOrCompute } from "../model/collections.ts";
import { getDirectory, joinPath, listAncestorDirectories } from "../model/paths.ts";
import type { SourceFile } from "../model/source_file.ts";
import { EXTERNAL, type ModuleValue, toValues, type Value } from "../model/values.ts";
import type { ModuleContext, ModuleSystem } from "./module_system.ts";
import { NpmPackages } from "./npm_packages.ts";
import { findThroughStarImports, listStarSources, resolveAliases } from "./star_exports.ts";
import { PathAliases } from "./tsconfig.ts";

const TYPESCRIPT_EXTENSIONS = [".ts", ".tsx", ".mts", ".cts"];
const JAVASCRIPT_EXTENSIONS = [".js", ".jsx", ".mjs", ".cjs"];
const NODE_MODULE = new RegExp(
  "^(?:assert|async_hooks|buffer|child_process|cluster|crypto|dgram|dns|events|fs|http2?|https|module|net|os|path|" +
    "perf_hooks|process|querystring|readline|stream|string_decoder|timers|tls|tty|url|util|v8|vm|worker_threads|zlib)(?:/|$)",
);
/** Globals of browsers, CommonJS and test runners. ECMAScript globals are looked up on `globalThis`. */
const HOST_GLOBALS = new Set(
  "window document require module describe it test expect before after beforeEach afterEach".split(" "),
);

/** Resolves ES modules and CommonJS modules, for both JavaScript and TypeScript. */
export class JavaScriptModules implements ModuleSystem {
  readonly #graph: ModuleContext;
  readonly #packages: NpmPackages;
  readonly #aliases: PathAliases;
  readonly #resolvedImports = new Map<string, Value[]>();

  constructor(graph: ModuleContext) {
    this.#graph = graph;
    this.#packages = new NpmPackages(graph);
    this.#aliases = new PathAliases(graph, this.#packages);
  }

  resolveImport({ path }: SourceFile, imported: Import): Value[] {
    const specifier = imported.specifier.replace(/\?.*/, "");
    const isTypeScript = /\.[cm]?tsx?$/.test(path);
    return getOrCompute(this.#resolvedImports, `${isTypeScript}/${getDirectory(path)}\0${specifier}`, () => {
      const paths = findFirstNonEmpty(
        this.#listCandidatePaths(path, specifier),
        (target) => this.#resolveFile(target, isTypeScript),
      );
      if (paths.length > 0) return [{ kind: "module", family: "javascript", paths }];
      const isExternal = specifier.includes(":") || NODE_MODULE.test(specifier) ||
        this.#packages.isDependency(path, specifier);
      return isExternal ? EXTERNAL : [];
    });
  }

  resolveTopLevelName(file: SourceFile, name: string): Value[] {
    const declared = file.findDeclarations(TOP_LEVEL, name).filter(({ kind }) => kind !== "method");
    // Outside strict mode, a function that is declared in a block is also visible after that block.
    const moduleLevel = declared.filter(({ modifier }) => modifier !== "local");
    if (declared.length > 0) return toValues(moduleLevel.length > 0 ? moduleLevel : declared);
    if (name === "exports") return [{ kind: "module", family: "javascript", paths: [file.path] }];
    return name in globalThis || HOST_GLOBALS.has(name) ? EXTERNAL : [];
  }

  resolveExport(module: ModuleValue, name: string): Value[] {
    const graph = this.#graph;
    const file = graph.getFile(module.paths[0])!;
    const resolveDefaultExport = (): Value[] => resolveAliases(graph, file, DEFAULT_EXPORT);
    // The default import of a CommonJS module is its whole `exports` object.
    if (name === DEFAULT_EXPORT) {
      return file.findAliases(TOP_LEVEL, name).length > 0 ? resolveDefaultExport() : [module];
    }
    const found = findThroughStarImports(
      file,
      (next) => listStarSources(graph, next),
      (next) => resolveAliases(graph, next, name),
    );
    return found.length > 0 ? found : graph.resolver.applyStep(resolveDefaultExport(), name);
  }

  #listCandidatePaths(importer: string, specifier: string): string[] {
    if (/^\.\.?(?:\/|$)/.test(specifier)) {
      const target = joinPath(getDirectory(importer), specifier);
      return [/(?:^|\/)\.{0,2}$/.test(specifier) ? `${target}/` : target];
    }
    return [
      ...this.#aliases.listTargets(importer, specifier),
      ...this.#listSvelteKitTargets(importer, specifier),
      ...specifier.startsWith("#")
        ? this.#packages.listSubpathImportTargets(importer, specifier)
        : this.#packages.listWorkspaceTargets(importer, specifier),
    ];
  }

  /** SvelteKit declares `$lib` in a generated configuration, which git ignores. */
  #listSvelteKitTargets(importer: string, specifier: string): string[] {
    if (!/^\$lib(?:\/|$)/.test(specifier)) return [];
    return listAncestorDirectories(importer).map((directory) => joinPath(directory, "src", specifier.slice(1)));
  }

  /** Resolves `target` to a file. `target` may omit the extension or name a directory. */
  #resolveFile(target: string, isTypeScript: boolean): string[] {
    const extensions = isTypeScript
      ? [...TYPESCRIPT_EXTENSIONS, ...JAVASCRIPT_EXTENSIONS]
      : [...JAVASCRIPT_EXTENSIONS, ...TYPESCRIPT_EXTENSIONS];
    const findExistingFile = (path: string): string[] => {
      // TypeScript source names the JavaScript file that it will be compiled to.
      const sources = [path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"), path.replace(/\.js$/, ".tsx")];
      const exact = isTypeScript ? [...sources, path] : [path, ...sources];
      const declarations = `${path.replace(/\.js$/, "")}.d.ts`;
      const found = [...exact, ...extensions.map((extension) => path + extension), declarations, `${path}.json`]
        .find((candidate) => this.#graph.has(candidate));
      return found === undefined ? [] : [found];
    };
    const fileMatches = findExistingFile(target);
    if (fileMatches.length > 0) return fileMatches;
    return findFirstNonEmpty(
      [...this.#packages.listEntryTargets(joinPath(target)), joinPath(target, "index")],
      findExistingFile,
    );
  }
}
