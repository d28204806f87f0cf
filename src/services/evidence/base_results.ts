/** The test results of a whole check without the task's change, for checks that allow base failures. */
import { type Command, formatCommandSpec } from "../../checks/command.ts";
import { loadTestResults, saveTestResults } from "../../checks/results/storage.ts";
import type { TestResults } from "../../checks/results/test_results.ts";
import { runAtBase } from "../../checks/scratch/base_failures.ts";
import { acquireScratchCheckout } from "../../checks/scratch/scratch_checkout.ts";
import { buildBaseReplacements, type Change } from "../../system/content/change.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import { formatManifestEntry } from "../../system/scan/manifest.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface BaseRequest {
  scan: Scan;
  change: Change;
  /** When the change began, in epoch milliseconds, if that is known. */
  changedSince?: number;
  /** The results are cached in this directory, for the same command on the same base files. */
  cacheDirectory: string;
}

/** Returns undefined if the check cannot be run at the base, or if it loaded code from the checkout there. */
export async function loadBaseResults(
  { paths, signal, progress }: Pick<ServiceContext, "paths" | "signal" | "progress">,
  { spec, stored }: Command,
  { scan, change, changedSince, cacheDirectory }: BaseRequest,
): Promise<TestResults | undefined> {
  const key = await computeHash(`${formatCommandSpec(stored)} ${await computeBaseFingerprint(scan, change)}`);
  const cachePath = `${cacheDirectory}/base-${key}.log`;
  const cached = await loadTestResults(cachePath);
  if (cached) return cached;
  const replacements = buildBaseReplacements(change);
  if (replacements.size < change.files.length) return undefined;
  progress?.("Running the check at the base, to see which tests already failed");
  await using scratch = await acquireScratchCheckout(paths, scan.root, signal);
  await scratch.syncToScan(scan, { replacements, changedPaths: [...replacements.keys()], changedSince });
  const results = await runAtBase(scratch, spec, { logPath: `${cacheDirectory}/base.log`, signal });
  if (results) await saveTestResults(cachePath, results);
  return results;
}

/** Returns the fingerprint that scan would have if change were reverted. */
export function computeBaseFingerprint(scan: Scan, { files }: Change): Promise<string> {
  const delta = new Map(files.map(({ path, before }) => [path, before && formatManifestEntry(before)]));
  return scan.manifest.apply(delta).computeFingerprint();
}
