import { MIB } from "../../base/limits.ts";
import { dirname } from "../../base/paths.ts";
import { lstatIfPresent, readTextIfPresent } from "../../system/fs/files.ts";
import { FileReplacement } from "../../system/fs/write.ts";
import { readFileStats } from "../../system/scan/file_stats.ts";
import { StatReader } from "../../system/scan/stat_reader.ts";
import type { StatSignature } from "../../system/scan/stat_signature.ts";
import { isPathBearingFile } from "./file_kinds.ts";
import type { Redirection } from "./redirection.ts";
import { removeTree } from "./removal.ts";

/** `contentId` identifies what was written; `signature` tells whether the file still holds it. */
type WriteRecord = [contentId: string, signature: StatSignature];

const MAX_REDIRECTED_FILE_BYTES = 4 * MIB;

/**
 * Writes the files of a scratch checkout and records them. A record counts only while the file's stat signature
 * matches, so a command's edit, a kill or a full disk at any point makes the next sync write the file again.
 */
export class FileWriter {
  readonly #records: Map<string, WriteRecord>;
  #hasUnsavedRecords = false;
  /** The file system of the scratch checkout. */
  readonly device: number;

  constructor(readonly recordsPath: string, readonly redirection: Redirection) {
    this.#records = readMap(recordsPath);
    this.device = Deno.statSync(dirname(recordsPath)).dev;
  }

  isCurrent(destination: string, contentId: string): boolean {
    const record = this.#records.get(destination);
    return record?.[0] === contentId && record[1] === readSignature(destination);
  }

  /** Like `isCurrent`, but as of the last `revalidateRecords`. */
  hasRecord(destination: string, contentId: string): boolean {
    return this.#records.get(destination)?.[0] === contentId;
  }

  /** Drops the record of each file under the directory `root` that is no longer as it was written. */
  revalidateRecords(root: string): void {
    const prefix = `${root}/`;
    const destinations = [...this.#records.keys()].filter((destination) => destination.startsWith(prefix));
    const bytes = new TextEncoder().encode(destinations.map((path) => `${path.slice(prefix.length)}\0`).join(""));
    const { signatures } = readFileStats(root, { bytes, count: destinations.length, skippedFieldCount: 0 });
    destinations.forEach((destination, index) => {
      if (this.#records.get(destination)![1] !== signatures[index]) this.#records.delete(destination);
    });
  }

  /** Whether `destination` has been replaced or removed since this class wrote it. */
  isModified(destination: string): boolean {
    return !this.isCurrent(destination, this.#records.get(destination)?.[0] ?? "");
  }

  /** `source` is the content, or the path of a file to copy, which the file system clones if it can, or to move. */
  writeFile(
    destination: string,
    source: string | Uint8Array,
    mode: number,
    mtime: Date,
    contentId: string,
    shouldMove: boolean = false,
  ): void {
    // Writing in place could follow a link into the user's checkout.
    removeTree(destination);
    if (typeof source === "string") (shouldMove ? Deno.renameSync : Deno.copyFileSync)(source, destination);
    else Deno.writeFileSync(destination, source, { createNew: true });
    Deno.chmodSync(destination, mode & 0o777 | 0o200);
    if (isPathBearingFile(destination)) this.#redirectFile(destination);
    Deno.utimeSync(destination, mtime, mtime);
    this.record(destination, contentId);
  }

  /** Returns false if `destination` already was that link. */
  writeLink(destination: string, linkTarget: string, source: string): boolean {
    const target = this.redirection.redirectLink(linkTarget, source, destination);
    if (lstatIfPresent(destination)?.isSymlink && Deno.readLinkSync(destination) === target) return false;
    removeTree(destination);
    Deno.symlinkSync(target, destination);
    return true;
  }

  record(destination: string, contentId: string): void {
    this.#records.set(destination, [contentId, readSignature(destination)]);
    this.#hasUnsavedRecords = true;
  }

  dropRecord(destination: string): void {
    this.#records.delete(destination);
  }

  remove(destination: string): void {
    this.dropRecord(destination);
    removeTree(destination);
  }

  saveRecords(): void {
    try {
      if (this.#hasUnsavedRecords) writeMap(this.recordsPath, this.#records);
    } catch {
      // The next sync writes the files that have no record.
    }
  }

  #redirectFile(path: string): void {
    if (Deno.statSync(path).size > MAX_REDIRECTED_FILE_BYTES) return;
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
    if (text.includes("\0") || text.includes("\uFFFD")) return;
    const redirected = this.redirection.redirectFileText(text);
    if (redirected !== text) Deno.writeTextFileSync(path, redirected);
  }
}

function readSignature(path: string): StatSignature {
  using reader = new StatReader();
  return reader.readSignature(new TextEncoder().encode(`${path}\0`));
}

/**
 * Makes `path` a directory, and returns true if it was one. It replaces a symlink, through which a later write could
 * leave the scratch checkout.
 */
export function ensureDirectory(path: string): boolean {
  const info = lstatIfPresent(path);
  if (info?.isDirectory) {
    if ((info.mode! & 0o700) !== 0o700) Deno.chmodSync(path, 0o755);
    return true;
  }
  if (info) Deno.removeSync(path);
  Deno.mkdirSync(path);
  return false;
}

/** Returns an empty map if `path` is missing or was truncated by a power failure. */
export function readMap<Value>(path: string): Map<string, Value> {
  try {
    return new Map(JSON.parse(readTextIfPresent(path) ?? "[]"));
  } catch {
    return new Map();
  }
}

export function writeMap<Value>(path: string, map: ReadonlyMap<string, Value>): void {
  using replacement = new FileReplacement(path, `${path}.partial`);
  Deno.writeTextFileSync(replacement.tempPath, JSON.stringify([...map]));
  replacement.commit();
}
