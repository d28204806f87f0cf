import { KIB, MIB } from "../../base/limits.ts";
import { joinPath } from "../../base/paths.ts";
import { lstatIfPresent } from "../fs/files.ts";
import { computeHash, hashFile } from "../fs/hashing.ts";
import type { FileRecord, FileTable, ModifiedFile, ScannedFile } from "./file_table.ts";
import { hashNonUtf8Paths, isNonUtf8Path } from "./non_utf8_paths.ts";
import { ABSENT } from "./stat_signature.ts";

/** Modes as git records them. */
export const FILE_MODE = { plain: 0o100644, executable: 0o100755, link: 0o120000 } as const;

const UNREADABLE = "unreadable:";
const BATCH_BYTES = 8 * MIB;
/** Opening a file costs about as much as hashing this many bytes. */
const FILE_COST_BYTES = 32 * KIB;

export function isUnreadable(file: ScannedFile): boolean {
  return file.hash.startsWith(UNREADABLE);
}

export interface RehashResult {
  table: FileTable;
  /** The work that caching the result would save the next process, in units of one small file. */
  cost: number;
}

/** Returns the hash of the file at the absolute `path`, or undefined if it has no content. */
export type ContentHasher = (path: string, info: Deno.FileInfo) => Promise<string | undefined>;

/** Rehashes the files whose stat signatures have changed. */
export async function rehashChangedFiles(
  root: string,
  table: FileTable,
  hasher: ContentHasher = hashContent,
): Promise<RehashResult> {
  const updates = new Map<number, FileRecord>();
  const nonUtf8Files: ModifiedFile[] = [];
  let batch: Promise<unknown>[] = [];
  let [batchBytes, cost] = [0, 0];
  for (const file of table.findModifiedFiles(root)) {
    const path = joinPath(root, file.path);
    const info = lstatIfPresent(path);
    if (!info && isNonUtf8Path(file.path)) {
      nonUtf8Files.push(file);
      continue;
    }
    const hash = info ? hasher(path, info).catch(() => undefined) : Promise.resolve(undefined);
    batch.push(hash.then((hash) => {
      const record = createRecord(file, info, hash);
      if (!record.isRacy) cost += 1 + record.size / FILE_COST_BYTES;
      updates.set(file.index, record);
    }));
    batchBytes += (info?.size ?? 0) + FILE_COST_BYTES;
    if (batchBytes < BATCH_BYTES) continue;
    await Promise.all(batch);
    [batch, batchBytes] = [[], 0];
  }
  await Promise.all(batch);
  const hashes = nonUtf8Files.length > 0 ? await hashNonUtf8Paths(root, nonUtf8Files.map(({ path }) => path)) : [];
  nonUtf8Files.forEach(({ index, path, tracked }, hashIndex) => {
    const hash = UNREADABLE + hashes[hashIndex];
    updates.set(index, { path, tracked, hash, mode: FILE_MODE.plain, size: 0, statSignature: ABSENT, isRacy: true });
  });
  return { table: table.withRecords(updates), cost };
}

function createRecord(
  { path, tracked, statSignature, isRacy }: ModifiedFile,
  info: Deno.FileInfo | undefined,
  hash: string | undefined,
): FileRecord {
  const size = info?.size ?? 0;
  return {
    path,
    tracked,
    // Size and mtime replace the content hash, so that an edit to an unreadable file is still detected.
    hash: hash ?? `${UNREADABLE}${size}:${info?.mtime?.getTime()}`,
    mode: getFileMode(info),
    size,
    statSignature,
    isRacy: !hash || isRacy || statSignature === ABSENT,
  };
}

export function getFileMode(info: Deno.FileInfo | undefined): number {
  return info?.isSymlink ? FILE_MODE.link : (info?.mode ?? 0) & 0o100 ? FILE_MODE.executable : FILE_MODE.plain;
}

export async function hashContent(path: string, info: Deno.FileInfo): Promise<string | undefined> {
  if (info.isSymlink) return await computeHash(Deno.readLinkSync(path));
  return info.isFile ? await hashFile(path, info.size) : undefined;
}
