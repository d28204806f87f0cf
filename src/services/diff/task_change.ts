import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { findChangedFiles, listBaseVersions, saveChangedFiles } from "../../domain/evidence/run_diffs.ts";
import type { TaskChange } from "../../domain/evidence/task_changes.ts";
import type { Run } from "../../domain/run/runs.ts";
import { buildChange, type Change } from "../../system/content/change.ts";
import { storeCommittedFiles, storeExportedFiles } from "../../system/content/sources.ts";
import { ContentStore, type FileVersion } from "../../system/content/store.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { loadOwnWork } from "./own_work.ts";

/** What the caller has already read from a checkout, such as a CheckoutState. */
interface KnownState {
  scan: Scan;
  changes?: TaskChange[];
}

/** The steps of one operation pass the same list, which `loadOwnWork` creates for one scan. */
const loadedChanges = new WeakMap<TaskChange[], Change>();

/**
 * Returns the task's change as of `run`, including earlier attempts: live while the run is open, and as saved once it
 * has ended. Scans `run.checkout` unless `current` describes it.
 */
export async function loadTaskChange(context: ServiceContext, run: Run, current?: KnownState): Promise<Change> {
  const store = new ContentStore(context.paths.content);
  if (run.status === "running" && run.checkout) {
    const scan = current?.scan.root === run.checkout ? current.scan : await scanFiles(context, run.checkout);
    const changes = (scan === current?.scan && current.changes) || (await loadOwnWork(context, run, scan)).changes;
    const change = loadedChanges.get(changes) ??
      await buildChange(store, scan, await loadBaseVersions(context, store, scan.root, changes));
    loadedChanges.set(changes, change);
    return change;
  }
  const files = await context.read((tx) => findChangedFiles(tx, run.id));
  if (files) return { files, store };
  const runId = getShortId(run.id);
  throw new IstokError(
    "not_found",
    `Run ${runId} has no diff: ${
      run.machine ? "it is from another machine" : "it ended under an older Istok, or after its checkout was removed"
    }.`,
    createHint`${citeCommand("run show", { run_id: runId })} lists its changed files and commits.`,
  );
}

/** Saves the diff of an open run. Call it before the transaction that ends the run. Skips an unreadable checkout. */
export async function saveRunDiff(context: ServiceContext, run: Run | undefined, current?: KnownState): Promise<void> {
  if (run?.status !== "running" || !run.checkout) return;
  try {
    const { files } = await loadTaskChange(context, run, current);
    await context.write((tx) => saveChangedFiles(tx, run.id, files));
  } catch (error) {
    if (!(error instanceof IstokError && ["checkout_missing", "limit_exceeded"].includes(error.code))) throw error;
  }
}

/** Returns the previous version of each of `changes`, and puts its content in `store`. */
async function loadBaseVersions(
  context: ServiceContext,
  store: ContentStore,
  checkout: string,
  changes: TaskChange[],
): Promise<Map<string, FileVersion | null>> {
  const versions = await context.read((tx) => listBaseVersions(tx, changes));
  for (const [commit, group] of Map.groupBy(changes, ({ base }) => base.commit)) {
    const missingHashes = new Map<string, string>();
    const mergedPaths: string[] = [];
    for (const { path } of group) {
      const version = versions.get(path);
      if (version === undefined) mergedPaths.push(path);
      else if (version && !await store.retain(version.hash)) missingHashes.set(path, version.hash);
    }
    if (!commit) continue;
    if (missingHashes.size > 0) await storeCommittedFiles(store, checkout, commit, missingHashes);
    const exported = mergedPaths.length > 0
      ? await storeExportedFiles(store, checkout, commit, mergedPaths)
      : undefined;
    for (const path of mergedPaths) versions.set(path, exported!.get(path) ?? null);
  }
  return versions;
}
