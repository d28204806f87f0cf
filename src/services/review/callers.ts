import { type ChangeCallers, findChangeCallers, type LineRange } from "../../code/graph/queries/change_callers.ts";
import type { Run } from "../../domain/run/runs.ts";
import { buildPatch } from "../../system/content/patch.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { type Hunk, parseHunks } from "../../text/hunks.ts";
import { type GraphGaps, queryGraph } from "../code/graph_query.ts";
import type { QueryScope } from "../code/location.ts";
import { loadTaskChange } from "../diff/task_change.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface RunCallers extends ChangeCallers, GraphGaps {
  /** The changed files whose content in the checkout is neither side of the diff, so that no line can be located. */
  skipped_paths: string[];
}

/** Finds the callers of what `run` changed, in its checkout, or in `mainScope` if that checkout is gone. */
export async function loadRunCallers(context: ServiceContext, run: Run, mainScope: QueryScope): Promise<RunCallers> {
  const change = await loadTaskChange(context, run);
  const patches = (await buildPatch(change)).filter(({ binary }) => !binary);
  const filesByPath = new Map(change.files.map((file) => [file.path, file]));
  const checkout = run.checkout && statIfPresent(run.checkout) ? run.checkout : mainScope.checkout;
  const normalizeText = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return queryGraph(context, { ...mainScope, checkout, directory: checkout }, (graph) => {
    const rangesByPath = new Map<string, LineRange[]>();
    const skippedPaths: string[] = [];
    for (const { path, patch } of patches.filter(({ path }) => graph.getFile(path))) {
      const indexedText = normalizeText(graph.index.readText(path));
      const { before, after } = filesByPath.get(path)!;
      const side = (["new", "old"] as const).find((side) => {
        const version = side === "new" ? after : before;
        return version && normalizeText(new TextDecoder().decode(change.store.read(version.hash))) === indexedText;
      });
      if (side) rangesByPath.set(path, parseHunks(patch).flatMap((hunk) => listChangedRanges(hunk, side)));
      else skippedPaths.push(path);
    }
    return { ...findChangeCallers(graph, rangesByPath), skipped_paths: skippedPaths };
  });
}

/** A changed line that `side` lacks is represented by the two lines around its position. */
function listChangedRanges({ oldStart, newStart, lines }: Hunk, side: "old" | "new"): LineRange[] {
  let nextNumber = side === "old" ? oldStart : newStart;
  return lines.flatMap(({ kind, [side]: number }): LineRange[] => {
    if (number) nextNumber = number + 1;
    if (kind === "context") return [];
    return [number ? [number, number] : [nextNumber - 1, nextNumber]];
  });
}
