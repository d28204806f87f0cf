import type { HintText } from "../../base/hints.ts";
import { PRIVATE_DIRECTORY_OPTIONS } from "../../system/fs/files.ts";
import { invalidateScanCache } from "../../system/scan/scan.ts";
import type { CheckoutIndex, IndexLocation } from "./checkout_index.ts";
import { countSymbols, listDegradedFiles } from "./contents.ts";
import { parseRemainingFiles, tryAcquireBackgroundLock } from "./deferred_parsing.ts";
import { toIndexError } from "./errors.ts";
import { readCurrentGeneration } from "./index_file.ts";
import { withFreshIndex } from "./location.ts";
import { ProjectIndex } from "./project_index.ts";
import { type Degradation, DEGRADATIONS, SKIP_REASONS, type SkipReason } from "./reasons.ts";
import { listIndexedCheckouts } from "./usage.ts";

export interface PathIssue<Reason> {
  path: string;
  reason: Reason;
  detail: string;
}

export interface IndexStatus {
  /** Search works if it is `partial` or `degraded`, but the graph lacks files that are not parsed yet or failed to. */
  state: "missing" | "ready" | "partial" | "degraded" | "failed";
  checkout: string;
  files: number;
  symbols: number;
  /** The number of files that are not parsed yet. */
  pending_files: number;
  /** File count by language; `text` counts the files that no parser supports. */
  languages: Record<string, number>;
  skipped: PathIssue<SkipReason>[];
  degraded: PathIssue<Degradation>[];
  error?: { message: string; hint: HintText };
}

/** Refreshes the checkout's index, if it exists, and returns its status. */
export async function loadIndexStatus(location: IndexLocation): Promise<IndexStatus> {
  return await isIndexMissing(location) ? createEmptyStatus("missing", location.checkout) : await buildIndex(location);
}

/** Builds or refreshes the checkout's index. An error is returned in `status.error`. */
export async function buildIndex(location: IndexLocation): Promise<IndexStatus> {
  try {
    return await withFreshIndex(location, computeIndexStatus);
  } catch (error) {
    location.signal?.throwIfAborted();
    const { message, structuredHint: hint } = toIndexError(error, location.directory);
    return { ...createEmptyStatus("failed", location.checkout), error: { message, hint } };
  }
}

/** Discards the project's index and this checkout's scan cache, and rebuilds. Other checkouts are reindexed lazily. */
export async function rebuildIndex(location: IndexLocation): Promise<IndexStatus> {
  ProjectIndex.getInstance(location.directory).discardGeneration(await readCurrentGeneration(location.directory));
  await invalidateScanCache(location.checkout, location.scanCache);
  return await completeIndex(location);
}

/** Builds or refreshes the checkout's index, and parses the files whose parsing was deferred. */
export async function completeIndex(location: IndexLocation, isBackground: boolean = false): Promise<IndexStatus> {
  const withoutBackgroundProcess = { ...location, onPartial: undefined };
  if (isBackground) (await import("../../system/process/priority.ts")).setLowPriority();
  return await withFreshIndex(withoutBackgroundProcess, async (index) => {
    using lock = index.pending.count > 0 ? tryAcquireBackgroundLock(location.directory) : undefined;
    return computeIndexStatus(isBackground && !lock ? index : await parseRemainingFiles(index, location, isBackground));
  });
}

/** False if the first build was interrupted or cannot start: a refresh then repairs the index or reports the error. */
async function isIndexMissing({ directory, checkout }: IndexLocation): Promise<boolean> {
  try {
    Deno.mkdirSync(directory, PRIVATE_DIRECTORY_OPTIONS);
    if (await readCurrentGeneration(directory) === 0) return true;
    const checkouts = await ProjectIndex.getInstance(directory).withDatabase(listIndexedCheckouts);
    return checkouts.length > 0 && !checkouts.includes(checkout);
  } catch {
    return false;
  }
}

function createEmptyStatus(state: IndexStatus["state"], checkout: string): IndexStatus {
  return { state, checkout, files: 0, symbols: 0, pending_files: 0, languages: {}, skipped: [], degraded: [] };
}

export function computeIndexStatus(index: CheckoutIndex): IndexStatus {
  const { database, files } = index;
  const symbols = countSymbols(database, files.columns.contentIds);
  const status = {
    ...createEmptyStatus("ready", index.root),
    files: files.size,
    symbols,
    pending_files: index.pending.count,
  };
  for (const { language = "text" } of files.values()) {
    status.languages[language] = (status.languages[language] ?? 0) + 1;
  }
  status.degraded = listDegradedFiles(index).map(([path, reason]) => ({ path, reason, detail: DEGRADATIONS[reason] }));
  status.skipped = [...index.skipped].sort(([a], [b]) => a < b ? -1 : 1)
    .map(([path, reason]) => ({ path, reason, detail: SKIP_REASONS[reason] }));
  if (status.pending_files > 0) return { ...status, state: "partial" };
  return status.degraded.length > 0 ? { ...status, state: "degraded" } : status;
}
