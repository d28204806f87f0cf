import { getOrCompute } from "../model/collections.ts";
import type { ModuleContext } from "./module_system.ts";
import { getDirectory, joinPath, listAncestorDirectories, sortByPathDistance } from "../model/paths.ts";
import { asObject, collectStrings, type JsonObject, mapSpecifier, readConfig } from "./json_config.ts";

const MANIFEST = "package.json";
const ENTRY_FIELDS = ["source", "module", "main", "types", "typings"];
const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const BUILD_DIRECTORY_PATTERN = /^(?:dist|build|lib|out)\/(?:(?:esm?|cjs|types|src)\/)?/;

/** Reads the checkout's `package.json` files. Methods return candidate paths, best first, extension optional. */
export class NpmPackages {
  readonly #graph: ModuleContext;
  readonly #manifests = new Map<string, JsonObject>();
  #byName: Map<unknown, string[]> | undefined;

  constructor(graph: ModuleContext) {
    this.#graph = graph;
  }

  /** Lists candidate paths for an import of a workspace package or one of its subpaths. */
  listWorkspaceTargets(importer: string, specifier: string): string[] {
    const name = parsePackageName(specifier);
    this.#byName ??= Map.groupBy(
      this.#graph.listPathsByBasename(MANIFEST),
      (path) => this.#readManifest(getDirectory(path)).name,
    );
    const [manifest] = sortByPathDistance(importer, this.#byName.get(name) ?? []);
    if (manifest === undefined) return [];
    const directory = getDirectory(manifest);
    const subpath = `.${specifier.slice(name.length)}`;
    const { exports } = this.#readManifest(directory);
    const hasSubpaths = Object.keys(asObject(exports))[0]?.startsWith(".");
    const exported = mapSpecifier(hasSubpaths ? asObject(exports) : { ".": exports }, subpath);
    return [
      ...addSourceCandidates(directory, exported),
      joinPath(directory, subpath),
      joinPath(directory, "src", subpath),
    ];
  }

  /** Lists candidate paths for an import of `directory`. */
  listEntryTargets(directory: string): string[] {
    const manifest = this.#readManifest(directory);
    return addSourceCandidates(directory, ENTRY_FIELDS.flatMap((field) => collectStrings(manifest[field])));
  }

  /** Lists candidate paths for a subpath import such as `#internal/pool`. */
  listSubpathImportTargets(importer: string, specifier: string): string[] {
    return listAncestorDirectories(importer).flatMap((directory) =>
      addSourceCandidates(directory, mapSpecifier(asObject(this.#readManifest(directory).imports), specifier))
    );
  }

  isDependency(importer: string, specifier: string): boolean {
    const name = parsePackageName(specifier);
    return listAncestorDirectories(importer).some((directory) =>
      DEPENDENCY_FIELDS.some((field) => Object.hasOwn(asObject(this.#readManifest(directory)[field]), name))
    );
  }

  #readManifest(directory: string): JsonObject {
    return getOrCompute(this.#manifests, directory, () => {
      const path = joinPath(directory, MANIFEST);
      return this.#graph.has(path) ? readConfig(this.#graph, path) : {};
    });
  }
}

function parsePackageName(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** A manifest usually names build outputs, so each target is preceded by its probable source path. */
function addSourceCandidates(directory: string, targets: string[]): string[] {
  return targets.map((target) => joinPath(target))
    .flatMap((
      target,
    ) => [target.replace(BUILD_DIRECTORY_PATTERN, "src/").replace(/\.d\.[cm]?ts$|\.[cm]?js$/, ""), target])
    .map((target) => joinPath(directory, target));
}
