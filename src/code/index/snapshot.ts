import type { Database } from "../../store/database.ts";
import { Manifest } from "../../system/scan/manifest.ts";
import { FileList } from "./file_list.ts";
import type { SkipReason } from "./reasons.ts";
import { CheckoutCache, joinPaths, splitPaths } from "./storage/checkout_cache.ts";

/** `contentId` is set if the file had to be read to find `reason`. */
export type SkippedFile = [reason: SkipReason, contentId?: number];

/** What the index made of each file of one manifest. The next refresh looks only at the files that differ from it. */
export interface Snapshot {
  /** The files as they were read, which may be later than they were scanned. */
  manifest: Manifest;
  /** The fingerprint of `manifest`, or "" if it is not that of a scan. */
  fingerprint: string;
  /** The content IDs are valid only in this epoch. */
  epoch: number;
  /** Identifies what decides, besides `manifest`, which files are skipped. */
  rulesKey: string;
  files: FileList;
  skipped: ReadonlyMap<string, SkippedFile>;
  /** The number of changes to files since the snapshot was saved. */
  unsavedCount: number;
}

/** The state for which a snapshot is requested. */
export type SnapshotKey = Pick<Snapshot, "manifest" | "fingerprint" | "epoch" | "rulesKey">;

const CACHE_NAME = "files";

/** Returns the saved snapshot if it has the epoch and rules of `key`, and otherwise an empty one. */
export function loadSnapshot(database: Database, root: string, key: SnapshotKey): Snapshot {
  return database.read(() => {
    const cache = CheckoutCache.find(database, CACHE_NAME, root);
    const [epoch, rulesKey, fingerprint] = cache ? JSON.parse(cache.readText("key")) : [];
    if (!cache || epoch !== key.epoch || rulesKey !== key.rulesKey) {
      const [manifest, skipped] = [new Manifest(), new Map()];
      return { ...key, manifest, fingerprint: "", files: FileList.EMPTY, skipped, unsavedCount: 0 };
    }
    const [contentIds, sizes, lineCounts] = ["contentIds", "sizes", "lineCounts"]
      .map((part) => new Uint32Array(cache.readBuffer(part)));
    return {
      ...key,
      manifest: fingerprint === key.fingerprint ? key.manifest : new Manifest(cache.readText("manifest")),
      fingerprint,
      files: new FileList(splitPaths(cache.readText("paths")), { contentIds, sizes, lineCounts }),
      skipped: new Map(JSON.parse(cache.readText("skipped"))),
      unsavedCount: 0,
    };
  });
}

export function saveSnapshot(database: Database, root: string, snapshot: Snapshot): Snapshot {
  const { epoch, rulesKey, fingerprint, manifest, files, skipped } = snapshot;
  new CheckoutCache(database, CACHE_NAME, root).save({
    key: JSON.stringify([epoch, rulesKey, fingerprint]),
    manifest: manifest.text,
    paths: joinPaths(files.paths),
    skipped: JSON.stringify([...skipped]),
    ...files.columns,
  });
  return { ...snapshot, unsavedCount: 0 };
}

/** Returns the IDs of the contents that `snapshot` references, in file order and with repetitions. */
export function listContentIds({ files, skipped }: Snapshot): Uint32Array {
  const skippedIds = skipped.values().map(([, contentId]) => contentId).filter((id) => id !== undefined).toArray();
  const contentIds = new Uint32Array(files.size + skippedIds.length);
  contentIds.set(files.columns.contentIds);
  contentIds.set(skippedIds, files.size);
  return contentIds;
}
