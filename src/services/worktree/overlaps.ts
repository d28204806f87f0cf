import { IstokError } from "../../base/errors.ts";
import { findOpenRun, listOpenRuns, type Run } from "../../domain/run/runs.ts";
import { listEvents, recordEvent } from "../../domain/task/events.ts";
import type { Tx } from "../../store/store.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** The files that a run and the run of task number `task`, in another checkout, both change. */
export interface Overlap {
  task: number;
  paths: string[];
}

const MAX_RECORDED_PATHS = 50;
const OVERLAP_EVENT_PAGE = { limit: 200, offset: 0 };

/**
 * Compares the open run of task `taskId` with the live runs in other checkouts, and records each new overlap in the
 * history of both tasks. Returns every overlap that has been recorded for the run.
 */
export async function detectOverlaps(context: ServiceContext, taskId: string): Promise<Overlap[]> {
  const { run, otherRuns } = await context.read((tx) => {
    const run = findOpenRun(tx, taskId);
    const openRuns = run?.checkout ? listOpenRuns(tx, run.project_id) : [];
    return {
      run,
      otherRuns: openRuns.filter(({ checkout, stale }) => checkout && checkout !== run!.checkout && !stale),
    };
  });
  if (!run) return [];
  const ownPaths = otherRuns.length > 0 ? await loadChangedPaths(context, run) : new Set<string>();
  for (const other of ownPaths.size > 0 ? otherRuns : []) {
    const paths = [...ownPaths.intersection(await loadChangedPaths(context, other))].slice(0, MAX_RECORDED_PATHS);
    const isNew = (tx: Tx): boolean => {
      const recorded = listOverlaps(tx, run).find(({ task }) => task === other.task_number);
      return paths.some((path) => !recorded?.paths.includes(path));
    };
    if (!await context.read(isNew)) continue;
    await context.write((tx) => {
      if (!isNew(tx)) return;
      for (const [first, second] of [[run, other], [other, run]]) {
        recordEvent(tx, first.task_id, { kind: "overlap", runId: first.id, data: { task: second.task_number, paths } });
      }
    });
  }
  return await context.read((tx) => listOverlaps(tx, run));
}

function listOverlaps(tx: Tx, run: Run): Overlap[] {
  const events = listEvents(tx, run.task_id, OVERLAP_EVENT_PAGE, { runId: run.id, kinds: ["overlap"] });
  const pathsByTask = new Map(events.map(({ data }) => [data.task ?? 0, data.paths ?? []]));
  return Array.from(pathsByTask, ([task, paths]) => ({ task, paths }));
}

/** A checkout that cannot be read has no known changes: that is an error of its own run. */
async function loadChangedPaths(context: ServiceContext, run: Run): Promise<Set<string>> {
  // Most calls find no other live run, and so never load the scanner.
  const [{ loadOwnWork }, { scanFiles }] = await Promise.all([
    import("../diff/own_work.ts"),
    import("../runtime/scan_files.ts"),
  ]);
  try {
    const { changes } = await loadOwnWork(context, run, await scanFiles(context, run.checkout));
    return new Set(changes.map(({ path }) => path));
  } catch (error) {
    if (error instanceof IstokError) return new Set();
    throw error;
  }
}
