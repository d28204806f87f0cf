/**
 * `deno bundle` emits one chunk for each distinct set of importing entry points, so a command loads 50 to 80 small
 * files, at about 0.1 ms each. This pass merges the chunks that many entry points share.
 */
import { join } from "node:path";
import { build, type Plugin } from "rolldown";

/** A module is merged if at least this share of the dynamic entry points imports it. */
const MIN_IMPORTER_SHARE = 0.3;

/** An ES module has no `require`, so a CommonJS package in the bundle gets built-in modules from `process`. */
const BUILT_IN_REQUIRE_PLUGIN: Plugin = {
  name: "require-built-in-modules",
  transform: (code) => code.replaceAll('__require("node:', 'process.getBuiltinModule("node:'),
};

/** Bundles `main.js` of `inputDirectory` again into `outputDirectory`, with short names and no whitespace. */
export async function mergeChunks(inputDirectory: string, outputDirectory: string): Promise<void> {
  const chunkNames = new Map<string, string>();
  await build({
    input: join(inputDirectory, "main.js"),
    external: /^node:/,
    preserveEntrySignatures: false,
    logLevel: "silent",
    plugins: [BUILT_IN_REQUIRE_PLUGIN, createChunkNamingPlugin(chunkNames)],
    output: {
      dir: outputDirectory,
      // Compression is off: it can inline a `using` variable that has one use, which drops its disposal.
      minify: { compress: false, mangle: true },
      codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: (id) => chunkNames.get(id) }] },
    },
  });
}

/** Fills `chunkNames` by module ID. A module's imports are shared at least as widely, so the chunks form no cycle. */
function createChunkNamingPlugin(chunkNames: Map<string, string>): Plugin {
  return {
    name: "name-shared-chunks",
    buildEnd(): void {
      const modules = [...this.getModuleIds()].flatMap((id) => this.getModuleInfo(id) ?? []);
      const collectImports = (entryId: string): Set<string> => {
        const ids = new Set([entryId]);
        for (const id of ids) this.getModuleInfo(id)?.importedIds.forEach((importedId) => ids.add(importedId));
        return ids;
      };
      const main = modules.find(({ isEntry }) => isEntry)!;
      // The hook command loads only these modules, so they are not merged with others.
      const startupIds = collectImports(main.id);
      // Every other command loads the CLI, which is the only module that `main` imports dynamically.
      const cliIds = new Set(main.dynamicallyImportedIds.flatMap((id) => [...collectImports(id)]));
      const entryImports = modules.filter(({ dynamicImporters }) => dynamicImporters.length > 0)
        .map(({ id }) => collectImports(id));
      for (const { id } of modules.filter((module) => module !== main)) {
        const importerShare = entryImports.filter((ids) => ids.has(id)).length / entryImports.length;
        if (startupIds.has(id)) chunkNames.set(id, "startup");
        else if (cliIds.has(id) || importerShare >= MIN_IMPORTER_SHARE) chunkNames.set(id, "shared");
      }
    },
  };
}
