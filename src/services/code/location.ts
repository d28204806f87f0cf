import type { IndexLocation } from "../../code/index/checkout_index.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { startBackgroundCommand } from "../runtime/background_command.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export function getIndexLocation(context: ServiceContext, { project, checkout }: ProjectCheckout): IndexLocation {
  const { paths, signal } = context;
  return {
    directory: paths.getIndexPath(project.id),
    checkout,
    scanCache: paths.scanCache,
    ownPaths: paths.internalPaths,
    signal,
    onProgress: ({ done, total }) => context.progress?.("Indexing", done, total),
    onPartial: () => startBackgroundCommand(["index", "complete", "--background", "--dir", checkout], paths.database),
  };
}

/** A checkout to query, and the directory against which relative paths in the query are resolved. */
export interface QueryScope extends ProjectCheckout {
  directory: string;
}
