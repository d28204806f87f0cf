import { formatManifestEntry } from "../../system/scan/manifest.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { detectLanguage } from "../languages/catalog.ts";
import type { Content } from "./contents.ts";
import type { IndexedFile } from "./file_list.ts";
import type { Exclusions } from "./istokignore.ts";
import type { Job } from "./jobs.ts";
import { getSkipReason } from "./skip_rules.ts";
import type { SkippedFile, Snapshot } from "./snapshot.ts";

/** Stands for the hash of a file that could not be read, so that it differs from every scan. */
const NO_HASH = "none";

/** The changes from a snapshot to a scan. Each changed file is pending, indexed, skipped or deleted. */
export class SnapshotUpdate {
  /** The files whose content has not been looked up yet. */
  pendingJobs: Job[] = [];
  readonly #changedFiles = new Map<string, IndexedFile | null>();
  readonly #skipped: Map<string, SkippedFile>;
  /** The manifest entries of the files that changed between the scan and their analysis. */
  readonly #correctedEntries = new Map<string, string>();

  /** `base` must have been built with the same `exclusions`. */
  constructor(readonly base: Snapshot, readonly scan: Scan, exclusions: Exclusions) {
    this.#skipped = new Map(base.skipped);
    const paths = base.manifest.text ? base.manifest.diff(scan.manifest).map(({ path }) => path) : scan.files.keys();
    for (const path of paths) {
      this.#changedFiles.set(path, null);
      this.#skipped.delete(path);
      const file = scan.files.get(path);
      if (!file) continue;
      const reason = exclusions.isExcluded(path) ? "istokignore" : getSkipReason(path, file);
      if (reason) this.#skipped.set(path, [reason]);
      else this.pendingJobs.push({ path, hash: file.hash, language: detectLanguage(path), size: file.size });
    }
  }

  /** `contents` has one entry per pending job. Jobs whose entry is null stay pending. */
  resolveContents(contents: (Content | null)[]): void {
    this.pendingJobs = this.pendingJobs.filter(({ path, language, size }, position) => {
      const content = contents[position];
      if (!content) return true;
      const [contentId, lines, skipReason] = content;
      if (skipReason) this.#skipped.set(path, [skipReason, contentId]);
      else this.#changedFiles.set(path, { path, contentId, language, size, lines });
      return false;
    });
  }

  /** Records the `hash` with which each job's file was read instead of the scanned one: undefined if unreadable. */
  correctHashes(hashes: ReadonlyMap<Job, string | undefined>): void {
    for (const [job, hash] of hashes) {
      job.hash = hash ?? NO_HASH;
      this.#correctedEntries.set(job.path, formatManifestEntry({ ...this.scan.files.get(job.path)!, hash: job.hash }));
      if (!hash) this.#skipped.set(job.path, ["unreadable"]);
    }
    this.pendingJobs = this.pendingJobs.filter(({ hash }) => hash !== NO_HASH);
  }

  /** The result is complete only if `pendingJobs` is empty. */
  toSnapshot(): Snapshot {
    const { base, scan } = this;
    return {
      ...base,
      manifest: scan.manifest.apply(this.#correctedEntries),
      fingerprint: this.#correctedEntries.size > 0 ? "" : scan.fingerprint,
      files: base.files.apply(this.#changedFiles),
      skipped: this.#skipped,
      unsavedCount: base.unsavedCount + this.#changedFiles.size,
    };
  }
}
