import { KIB } from "../../base/limits.ts";
import { isWithinDirectory } from "../../base/paths.ts";
import type { Graph } from "../../code/graph/graph.ts";
import { joinPath } from "../../code/graph/model/paths.ts";
import { resolveSymlinks } from "../../system/fs/files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { getIndexLocation, type QueryScope } from "./location.ts";

export interface GraphGaps {
  /** The number of files that failed to parse. */
  unparsed_files: number;
  /** The number of files that are not parsed yet. If it is not 0, the graph is partial. */
  pending_files: number;
}

/** How much pending code a query may parse: about a third of a second's work for a new process. */
const MAX_PARSED_BYTES = 256 * KIB;

/**
 * Calls `runQuery` with the graph of the current files. `resolveQuery` resolves a path in a query against
 * `scope.directory`, if that file exists. `runQuery` may be called several times.
 */
export async function queryGraph<Result>(
  context: ServiceContext,
  scope: QueryScope,
  runQuery: (graph: Graph, resolveQuery: (query: string) => string) => Result,
): Promise<Result & GraphGaps> {
  const [{ withFreshIndex }, { getGraph }, { runWithParsedFiles }] = await Promise.all([
    import("../../code/index/location.ts"),
    import("../../code/graph/graph.ts"),
    import("../../code/graph/on_demand.ts"),
  ]);
  return withFreshIndex(getIndexLocation(context, scope), (index) => {
    const callerDirectory = resolveSymlinks(scope.directory);
    const resolveQuery = (query: string): string => {
      if (!/[./]/.test(query)) return query;
      const [path] = query.split(":");
      const normalizedPath = joinPath(path.startsWith("/") ? resolveSymlinks(path) : `${callerDirectory}/${path}`);
      const relative = normalizedPath.slice(index.root.length);
      const isIndexed = index.files.has(relative) || (/^\.\.?(?:\/|$)/.test(path) && relative !== "");
      return isWithinDirectory(index.root, `/${normalizedPath}`) && isIndexed
        ? `./${relative}${query.slice(path.length)}`
        : query;
    };
    return runWithParsedFiles(index, MAX_PARSED_BYTES, (index) => {
      const graph = getGraph(index);
      const gaps = { unparsed_files: graph.degradedPaths.size, pending_files: index.pending.count };
      // Outside a transaction, each of thousands of lookups would lock the database again.
      return { ...index.database.read(() => runQuery(graph, resolveQuery)), ...gaps };
    });
  });
}
