import { getOrCompute, traversePostOrder } from "../model/collections.ts";
import type { ModuleContext } from "./module_system.ts";
import { getDirectory, joinPath, listAncestorDirectories } from "../model/paths.ts";
import { asObject, collectStrings, type JsonObject, mapSpecifier, readConfig } from "./json_config.ts";
import type { NpmPackages } from "./npm_packages.ts";

const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json", "tsconfig.base.json"];
const DENO_CONFIG_NAMES = ["deno.json", "deno.jsonc"];

/** The compiler options that affect import resolution, each with the directory of the file that set it. */
interface PathOptions {
  baseUrl?: { value: string; directory: string };
  paths?: { value: JsonObject; directory: string };
}

/** The import aliases that `tsconfig.json`, `jsconfig.json` and `deno.json` files declare. */
export class PathAliases {
  readonly #graph: ModuleContext;
  readonly #packages: NpmPackages;
  readonly #configs = new Map<string, JsonObject>();
  readonly #options = new Map<string, PathOptions>();
  readonly #configsByDirectory = new Map<string, string[]>();

  constructor(graph: ModuleContext, packages: NpmPackages) {
    this.#graph = graph;
    this.#packages = packages;
  }

  /** Lists candidate paths for `specifier`, best first. */
  listTargets(importer: string, specifier: string): string[] {
    const configs = getOrCompute(this.#configsByDirectory, getDirectory(importer), () => this.#findConfigs(importer));
    return [
      ...configs.flatMap((config) => this.#listCompilerTargets(config, specifier)),
      ...this.#findNearestConfig(importer, DENO_CONFIG_NAMES).flatMap((config) =>
        this.#listImportMapTargets(config, specifier)
      ),
    ];
  }

  #listCompilerTargets(config: string, specifier: string): string[] {
    const { baseUrl, paths } = this.#resolveOptions(config);
    const resolvePath = (directory: string, path: string): string =>
      path.startsWith("${configDir}")
        ? joinPath(getDirectory(config), path.slice("${configDir}".length))
        : joinPath(directory, path);
    const base = baseUrl && resolvePath(baseUrl.directory, baseUrl.value);
    const mapped = paths
      ? mapSpecifier(paths.value, specifier).map((path) => resolvePath(base ?? paths.directory, path))
      : [];
    return base === undefined ? mapped : [...mapped, joinPath(base, specifier)];
  }

  #listImportMapTargets(config: string, specifier: string): string[] {
    const entries = Object.entries(asObject(this.#loadConfig(config).imports))
      .map(([key, target]) => key.endsWith("/") ? [`${key}*`, `${target}*`] : [key, target]);
    return mapSpecifier(Object.fromEntries(entries), specifier).map((path) => joinPath(getDirectory(config), path));
  }

  /** Finds the nearest configuration and its project references: a solution file delegates its options to them. */
  #findConfigs(importer: string): string[] {
    return this.#findNearestConfig(importer, CONFIG_NAMES).flatMap((config) => {
      const referenced = collectStrings(this.#loadConfig(config).references).flatMap((path) =>
        this.#resolveConfigPath(config, `./${path}`)
      );
      return [config, ...referenced.filter((other) => listAncestorDirectories(importer).includes(getDirectory(other)))];
    });
  }

  #findNearestConfig(importer: string, names: string[]): string[] {
    const paths = listAncestorDirectories(importer).flatMap((directory) =>
      names.map((name) => joinPath(directory, name))
    );
    return paths.filter((path) => this.#graph.has(path)).slice(0, 1);
  }

  /** A file's own options override those of its `extends` bases, and a later base overrides an earlier one. */
  #resolveOptions(config: string): PathOptions {
    if (!this.#options.has(config)) {
      for (const file of traversePostOrder(config, (next) => this.#listBaseConfigs(next))) {
        const options: PathOptions = Object.assign(
          {},
          ...this.#listBaseConfigs(file).map((base) => this.#options.get(base)),
        );
        const { baseUrl, paths } = asObject(this.#loadConfig(file).compilerOptions);
        const directory = getDirectory(file);
        if (typeof baseUrl === "string") options.baseUrl = { value: baseUrl, directory };
        if (paths) options.paths = { value: asObject(paths), directory };
        this.#options.set(file, options);
      }
    }
    return this.#options.get(config)!;
  }

  #listBaseConfigs(config: string): string[] {
    return collectStrings(this.#loadConfig(config).extends).flatMap((base) => this.#resolveConfigPath(config, base));
  }

  #resolveConfigPath(from: string, specifier: string): string[] {
    const stems = specifier.startsWith(".")
      ? [joinPath(getDirectory(from), specifier)]
      : this.#packages.listWorkspaceTargets(from, specifier);
    const paths = stems.flatMap((stem) => [stem, `${stem}.json`, joinPath(stem, CONFIG_NAMES[0])]);
    return paths.filter((path) => this.#graph.has(path)).slice(0, 1);
  }

  #loadConfig(config: string): JsonObject {
    return getOrCompute(this.#configs, config, () => readConfig(this.#graph, config));
  }
}
