import { IstokError } from "../../base/errors.ts";
import { findTaskWorktree } from "../../domain/merge/worktrees.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { Change } from "../../system/content/change.ts";
import type { FileVersion } from "../../system/content/store.ts";
import { formatList } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const CONFLICT_MARKER = /^(?:<{7}|>{7}) \S/gm;

/** Throws unless `change` is in the task's own worktree and adds no conflict marker. Nobody may read it before it merges. */
export async function requireDispatchedWork(
  context: ServiceContext,
  run: Run,
  { files, store }: Change,
): Promise<void> {
  const worktree = await context.read((tx) => findTaskWorktree(tx, run.task_id));
  if (worktree && worktree.checkout !== run.checkout) {
    throw new IstokError(
      "forbidden",
      `Cannot complete task ${run.task_number} in ${run.checkout}: a dispatched task is done in its own worktree.`,
      `Make the change in ${worktree.checkout}, and finish there.`,
    );
  }
  const countMarkers = (version: FileVersion | null): number =>
    version && new TextDecoder().decode(store.read(version.hash)).match(CONFLICT_MARKER)?.length || 0;
  const paths = files.filter(({ before, after }) => countMarkers(after) > countMarkers(before)).map(({ path }) => path);
  if (paths.length === 0) return;
  throw new IstokError(
    "merge_in_progress",
    `Cannot complete task ${run.task_number}: there are conflict markers in ${formatList(paths)}.`,
    "Resolve each conflict so that both sides' intent holds, and remove the markers.",
    { paths },
  );
}
