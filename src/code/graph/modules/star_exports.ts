import { TOP_LEVEL, WILDCARD_NAME } from "../../parse/facts.ts";
import { findFirstNonEmpty, traverseBreadthFirst } from "../model/collections.ts";
import type { ModuleContext } from "./module_system.ts";
import type { SourceFile } from "../model/source_file.ts";
import { extractModules, type Value } from "../model/values.ts";

/** Lists the files from which `file` takes all names, with `export *` or `import *`. */
export function listStarSources(graph: ModuleContext, file: SourceFile): SourceFile[] {
  const modules = file.findAliases(TOP_LEVEL, WILDCARD_NAME).flatMap((accessPath) =>
    extractModules(graph.resolver.resolve(file, accessPath))
  );
  return graph.getFiles(modules.flatMap(({ paths }) => paths));
}

export function resolveAliases(graph: ModuleContext, file: SourceFile, name: string): Value[] {
  return file.findAliases(TOP_LEVEL, name).flatMap((accessPath) => graph.resolver.resolve(file, accessPath));
}

/** Searches `file` and then, breadth-first, the files reachable through `getSources`, which may form cycles. */
export function findThroughStarImports(
  file: SourceFile,
  getSources: (file: SourceFile) => SourceFile[],
  find: (file: SourceFile) => Value[],
): Value[] {
  return findFirstNonEmpty(traverseBreadthFirst([file], getSources), find);
}
