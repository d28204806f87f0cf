import { MIB } from "../../base/limits.ts";
import type { Database } from "../../store/database.ts";
import { type Scan, scanCheckout } from "../../system/scan/scan.ts";
import { maskFileText } from "../../text/masking.ts";
import type { CheckoutIndex, IndexLocation } from "./checkout_index.ts";
import { findContents, getContentKey, readEpoch } from "./contents.ts";
import type { IndexedFile } from "./file_list.ts";
import { loadExclusions, readRootPatterns } from "./istokignore.ts";
import type { Job } from "./jobs.ts";
import { PendingFiles } from "./pending_files.ts";
import type { SkipReason } from "./reasons.ts";
import { listTrackedDependencies } from "./skip_rules.ts";
import { listContentIds, loadSnapshot, saveSnapshot, type Snapshot } from "./snapshot.ts";
import { SnapshotUpdate } from "./snapshot_update.ts";
import { decodeSource, readSource } from "./source_text.ts";
import { MAX_UNSAVED_FILES } from "./storage/checkout_cache.ts";
import { isUsageRecorded, recordUsage } from "./usage.ts";

/** Parsing more code than this would delay the first claim by over 15 seconds on two cores. */
const MAX_EAGER_BYTES = 64 * MIB;
/** A large checkout's changes are parsed at once up to this fraction of MAX_EAGER_BYTES. */
const MAX_EAGER_CHANGE_SHARE = 1 / 32;

/** An index and the inputs that it was derived from. */
export interface RefreshResult {
  index: CheckoutIndex;
  snapshot: Snapshot;
  rootPatterns: string;
}

/** Updates the stored contents. `previous` is this process's last result for the same `database` and checkout. */
export async function refreshIndex(
  database: Database,
  location: IndexLocation,
  previous?: RefreshResult,
): Promise<RefreshResult> {
  const root = location.checkout;
  const scan = await scanCheckout(root, location.scanCache, location.ownPaths);
  const { manifest, fingerprint } = scan;
  const rootPatterns = readRootPatterns(root);
  const epoch = readEpoch(database);
  const reusable = previous?.snapshot.epoch === epoch ? previous : undefined;
  const isSameScan = reusable?.index.scan === scan && reusable.snapshot.fingerprint === fingerprint;
  if (isSameScan && reusable.rootPatterns === rootPatterns) {
    return reusable.index.pending.count > 0
      ? { ...reusable, index: createIndex(database, scan, reusable.snapshot) }
      : reusable;
  }

  const exclusions = await loadExclusions(scan, rootPatterns);
  const rulesKey = JSON.stringify([exclusions.key, listTrackedDependencies(scan)]);
  let snapshot = reusable?.snapshot.rulesKey === rulesKey
    ? reusable.snapshot
    : loadSnapshot(database, root, { manifest, fingerprint, epoch, rulesKey });
  if (snapshot.fingerprint !== fingerprint) {
    snapshot = await completeUpdate(database, location, new SnapshotUpdate(snapshot, scan, exclusions));
  }
  const ids = listContentIds(snapshot);
  const finalEpoch = isUsageRecorded(database, root, ids) ? epoch : database.write(() => {
    if (readEpoch(database) !== epoch) return epoch;
    recordUsage(database, root, ids);
    return readEpoch(database);
  });
  // Another process dropped contents concurrently, possibly including some that this index references.
  if (finalEpoch !== readEpoch(database)) return await refreshIndex(database, location);

  snapshot = { ...snapshot, epoch: finalEpoch };
  if (snapshot.unsavedCount > MAX_UNSAVED_FILES) snapshot = saveSnapshot(database, root, snapshot);
  return { index: createIndex(database, scan, snapshot), snapshot, rootPatterns };
}

/** Finds or stores the content of every pending job, unless the epoch changes first. */
async function completeUpdate(database: Database, location: IndexLocation, update: SnapshotUpdate): Promise<Snapshot> {
  for (;;) {
    update.resolveContents(findContents(database, update.pendingJobs));
    if (update.pendingJobs.length === 0 || readEpoch(database) !== update.base.epoch) return update.toSnapshot();
    if (shouldDeferParsing(update, location.maxEagerBytes)) {
      for (const job of update.pendingJobs) job.stage = "text";
    }
    const distinctJobs = new Map(update.pendingJobs.map((job) => [getContentKey(job), job]));
    const { storeMissingContents } = await import("./build.ts");
    // A file that keeps changing, such as a log, is indexed as read. Paths that shared its old hash are retried.
    update.correctHashes(await storeMissingContents(database, location, [...distinctJobs.values()]));
  }
}

function shouldDeferParsing({ base, pendingJobs }: SnapshotUpdate, maxEagerBytes: number = MAX_EAGER_BYTES): boolean {
  const sumCodeBytes = (files: Iterable<Job | IndexedFile>): number =>
    Iterator.from(files).reduce((sum, { language, size }) => language ? sum + size : sum, 0);
  const newBytes = sumCodeBytes(pendingJobs);
  return newBytes > maxEagerBytes * MAX_EAGER_CHANGE_SHARE &&
    newBytes + sumCodeBytes(base.files.values()) > maxEagerBytes;
}

function createIndex(database: Database, scan: Scan, { files, skipped }: Snapshot): CheckoutIndex {
  const { root } = scan;
  const readRawText = (path: string): string => files.has(path) ? decodeSource(readSource(`${root}/${path}`)) : "";
  let skipReasons: Map<string, SkipReason> | undefined;
  return {
    database,
    root,
    scan,
    files,
    pending: new PendingFiles(database, files),
    get skipped(): ReadonlyMap<string, SkipReason> {
      return skipReasons ??= new Map([
        ...[...skipped.keys()].sort().map((path) => [path, skipped.get(path)![0]] as const),
        ...scan.omitted,
      ]);
    },
    readText: (path) => maskFileText(path, readRawText(path)),
    mayMatch: (path, pattern) => pattern.test(readRawText(path)),
  };
}
