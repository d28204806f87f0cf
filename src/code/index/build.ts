import { MIB } from "../../base/limits.ts";
import { sleep } from "../../base/time.ts";
import type { Database } from "../../store/database.ts";
import { PRIVATE_FILE_OPTIONS } from "../../system/fs/files.ts";
import type { Analysis } from "./analysis.ts";
import type { IndexLocation } from "./checkout_index.ts";
import { findContents, findMaxContentId, getContentKey, storeContent, storeDeferredOutlines } from "./contents.ts";
import type { Job } from "./jobs.ts";
import { analyzeInParallel } from "./pool.ts";
import { withBulkSettings } from "./storage/text_storage.ts";
import { withoutSyncing } from "./unsynced_writes.ts";

const POLL_MS = 40;
const STALL_TIMEOUT_MS = 15_000;

/** Fewer files than this are parsed without the parse lock, even if another process holds it. */
const MIN_FILES_FOR_LOCK = 16;
/** Each commit adds a segment to the text index, so analyses are batched. */
const COMMIT_BYTES = 2 * MIB;
const TEXT_COMMIT_BYTES = 16 * MIB;
const COMMIT_MS = 1000;

/** Maps each job whose file changed after the scan to the hash of the bytes read, or undefined if unreadable. */
export type HashMismatches = Map<Job, string | undefined>;

/** Analyzes and stores the contents of `jobs`. */
export async function storeMissingContents(
  database: Database,
  location: IndexLocation,
  jobs: Job[],
): Promise<HashMismatches> {
  if (jobs.length < MIN_FILES_FOR_LOCK) return await analyzeAndStore(database, location, jobs);
  const initialMaxId = findMaxContentId(database);
  using _lock = await acquireParseLock(location.directory, () => {
    const doneCount = findMaxContentId(database) - initialMaxId;
    location.signal?.throwIfAborted();
    location.onProgress?.({ done: Math.min(doneCount, jobs.length), total: jobs.length });
    return doneCount;
  });
  const stored = findContents(database, jobs);
  const storeJobs = (): Promise<HashMismatches> =>
    analyzeAndStore(database, location, jobs.filter((_, position) => !stored[position]));
  return await (jobs[0].stage === "text"
    ? withoutSyncing(database, () => withBulkSettings(database, storeJobs))
    : storeJobs());
}

/** All `jobs` must have the same stage. */
export async function analyzeAndStore(
  database: Database,
  location: Pick<IndexLocation, "checkout" | "signal" | "onProgress">,
  jobs: Job[],
  maxThreads?: number,
): Promise<HashMismatches> {
  const stage = jobs[0]?.stage;
  const commitBytes = stage === "text" ? TEXT_COMMIT_BYTES : COMMIT_BYTES;
  const hashMismatches: HashMismatches = new Map();
  let pendingAnalyses: [key: string, Analysis][] = [];
  let pendingBytes = 0;
  let committedAt = performance.now();
  let doneCount = 0;
  const commitPending = (): void => {
    database.write(() => {
      if (stage === "outline") storeDeferredOutlines(database, pendingAnalyses);
      else for (const [key, analysis] of pendingAnalyses) storeContent(database, key, analysis);
    });
    [pendingAnalyses, pendingBytes, committedAt] = [[], 0, performance.now()];
  };
  await analyzeInParallel(location.checkout, jobs, (batch, analyses) => {
    for (const [position, job] of batch.entries()) {
      const analysis = analyses[position];
      if (analysis?.hash !== job.hash) hashMismatches.set(job, analysis?.hash);
      if (analysis) pendingAnalyses.push([getContentKey({ ...job, hash: analysis.hash }), analysis]);
      pendingBytes += job.size;
    }
    doneCount += batch.length;
    const isCommitDue = pendingBytes >= commitBytes || performance.now() - committedAt >= COMMIT_MS;
    if (isCommitDue || doneCount === jobs.length || location.signal?.aborted) commitPending();
    location.signal?.throwIfAborted();
    location.onProgress?.({ done: doneCount, total: jobs.length });
  }, maxThreads);
  return hashMismatches;
}

/**
 * Waits until no other process is parsing for this index, so that the same files are not parsed repeatedly.
 * The lock is only an optimization: if `getProgress()` is constant for `STALL_TIMEOUT_MS`, as when the holder is
 * suspended, this returns without the lock.
 */
async function acquireParseLock(directory: string, getProgress: () => number): Promise<Disposable> {
  const lock = Deno.openSync(`${directory}/parsing.lock`, { create: true, write: true, ...PRIVATE_FILE_OPTIONS });
  try {
    let lastProgress: number | undefined;
    let lastProgressAt = performance.now();
    while (!lock.tryLockSync(true) && performance.now() - lastProgressAt < STALL_TIMEOUT_MS) {
      const progress = getProgress();
      if (progress !== lastProgress) [lastProgress, lastProgressAt] = [progress, performance.now()];
      await sleep(POLL_MS);
    }
    return lock;
  } catch (error) {
    lock.close();
    throw error;
  }
}
