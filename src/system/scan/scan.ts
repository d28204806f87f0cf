import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { isWithinDirectory } from "../../base/paths.ts";
import { resolveSymlinks, statIfPresent } from "../fs/files.ts";
import { computeHash } from "../fs/hashing.ts";
import {
  type CacheRecord,
  deleteCacheRecord,
  getScanCachePath,
  isCachedInMemory,
  loadCacheRecord,
  saveCacheRecord,
} from "./cache.ts";
import { revalidateDependencies } from "./cache_dependencies.ts";
import { FileMap } from "./file_map.ts";
import { type FileRecord, FileTable, type ScannedFile } from "./file_table.ts";
import { rehashChangedFiles } from "./files.ts";
import { updateListing } from "./incremental_listing.ts";
import { listCheckout, type Listing, type Omission } from "./listing.ts";
import type { Manifest } from "./manifest.ts";
import { getGitConfigKey } from "./repository.ts";

export type { ScannedFile } from "./file_table.ts";
export { FILE_MODE, isUnreadable } from "./files.ts";

/** The tracked and the unignored files of a checkout. A process gets the same object until they change. */
export interface Scan {
  readonly root: string;
  /** By relative path, in sorted order. */
  readonly files: ReadonlyMap<string, ScannedFile>;
  /** The modes and hashes of files. */
  readonly manifest: Manifest;
  /** Equal on any machine for equal paths, modes and contents. */
  readonly fingerprint: string;
  /** Directories that are not ignored but were not traversed. */
  readonly omitted: readonly Omission[];
}

interface ListingMetadata extends Omit<Listing, "files"> {
  /** The listing's inputs other than its file system dependencies. */
  conditions: string;
}

export type ScanRecord = CacheRecord<ListingMetadata>;

const scansByRecord = new WeakMap<ScanRecord, Scan>();

/**
 * Scans `root`, reading only what changed since the scan cached in `cacheDirectory`. That directory and `ownPaths`
 * (Istok's other files and directories) are excluded if they are inside the checkout.
 */
export async function scanCheckout(
  root: string,
  cacheDirectory: string,
  ownPaths: readonly string[] = [],
): Promise<Scan> {
  return (await scanCheckoutRecord(root, cacheDirectory, ownPaths))[0];
}

/** Like `scanCheckout`, but also returns the stat signatures and the ignored paths. */
export async function scanCheckoutRecord(
  root: string,
  cacheDirectory: string,
  ownPaths: readonly string[],
): Promise<[Scan, ScanRecord]> {
  if (!statIfPresent(root)?.isDirectory) {
    throw new IstokError(
      "checkout_missing",
      `The checkout ${root} does not exist or is not a directory.`,
      createHint`Name another with ${citeArgument("dir")}, or run ${
        citeCommand("project rebind")
      } if the project has moved.`,
    );
  }
  const realRoot = Deno.realPathSync(root);
  const cachePath = await getScanCachePath(root, cacheDirectory);
  const previous = await loadCacheRecord<ListingMetadata>(cachePath);
  const excludedPaths = [cacheDirectory, ...ownPaths].map(resolveSymlinks)
    .filter((path) => isWithinDirectory(realRoot, path)).map((path) => path.slice(realRoot.length + 1));
  const listed = await refreshListing(realRoot, cacheDirectory, excludedPaths, previous, isCachedInMemory(cachePath));
  const { table, cost } = await rehashChangedFiles(realRoot, listed.table);
  const isUnchanged = previous && (table === previous.table || table.manifest === previous.table.manifest);
  const fingerprint = isUnchanged ? previous.fingerprint : await computeHash(table.manifestBytes);
  const record = { table, fingerprint, metadata: listed.metadata };
  const isSameScan = isUnchanged && listed.metadata.omitted === previous.metadata.omitted;
  const scan = (isSameScan && scansByRecord.get(previous)) || toScan(root, record);
  scansByRecord.set(record, scan);
  await saveCacheRecord(cachePath, root, record, cost + listed.cost);
  return [scan, record];
}

/** Lists what changed since `previous`. The cost is the work that caching the result would save the next process. */
async function refreshListing(
  root: string,
  cacheDirectory: string,
  excludedPaths: string[],
  previous: ScanRecord | undefined,
  isRepeatedScan: boolean,
): Promise<Omit<ScanRecord, "fingerprint"> & { cost: number }> {
  const conditions = JSON.stringify([root, excludedPaths, getGitConfigKey()]);
  let listing: Listing | undefined;
  let cost = Infinity;
  if (previous?.metadata.isCacheable && previous.metadata.conditions === conditions) {
    const { dependencies, changed, refreshedCount } = await revalidateDependencies(previous.metadata.dependencies);
    const metadata = { ...previous.metadata, dependencies };
    if (changed.length === 0) return { table: previous.table, metadata, cost: refreshedCount };
    listing = await updateListing(
      root,
      new Set(excludedPaths),
      { ...metadata, files: previous.table.records },
      changed,
    );
    // A process that scans repeatedly does not save small incremental updates; the next process recomputes them.
    if (listing && isRepeatedScan) cost = refreshedCount + changed.length;
  }
  const [{ files, ...metadata }, knownTable] = await Promise.all([
    listing ?? listCheckout(root, new Set(excludedPaths)),
    previous?.table ?? import("./committed_files.ts").then(({ loadSeedTable }) => loadSeedTable(root, cacheDirectory)),
  ]);
  const table = (knownTable ?? FileTable.fromRecords([])).withFiles(files);
  return { table, metadata: { ...metadata, conditions }, cost: metadata.isCacheable ? cost : 0 };
}

/** Makes the next scan of `root` read every file. */
export async function invalidateScanCache(root: string, cacheDirectory: string): Promise<void> {
  const { getCommittedCachePath } = await import("./committed_files.ts");
  const committedPath = await getCommittedCachePath(resolveSymlinks(root), cacheDirectory);
  if (committedPath) deleteCacheRecord(committedPath);
  deleteCacheRecord(await getScanCachePath(root, cacheDirectory));
}

/** Frees what is cached for `root`, a checkout that no longer exists. */
export async function deleteScanCache(root: string, cacheDirectory: string): Promise<void> {
  for (const kind of ["", "unlisted"]) deleteCacheRecord(await getScanCachePath(root, cacheDirectory, kind));
}

/** Call it when the files of `oldRoot` have been renamed into `newRoot`, so that its first scan need not hash them. */
export async function moveScanCache(oldRoot: string, newRoot: string, cacheDirectory: string): Promise<void> {
  const record = await loadCacheRecord(await getScanCachePath(oldRoot, cacheDirectory));
  await deleteScanCache(oldRoot, cacheDirectory);
  if (record) await saveCacheRecord(await getScanCachePath(newRoot, cacheDirectory), newRoot, record, 0);
}

/** Returns a scan of `scan.root` as if it had `files`. */
export async function replaceScanFiles(scan: Scan, files: ReadonlyMap<string, ScannedFile>): Promise<Scan> {
  const table = FileTable.fromRecords(
    [...files.keys()].sort().map((path): FileRecord => ({ ...files.get(path)!, path, statSignature: 0, isRacy: true })),
  );
  const fingerprint = await table.manifest.computeFingerprint();
  return toScan(scan.root, { table, fingerprint, metadata: { omitted: [...scan.omitted] } });
}

function toScan(root: string, { table, fingerprint, metadata }: CacheRecord<Pick<Listing, "omitted">>): Scan {
  return {
    root,
    fingerprint,
    omitted: metadata.omitted,
    get manifest(): Manifest {
      return table.manifest;
    },
    files: new FileMap(table),
  };
}
