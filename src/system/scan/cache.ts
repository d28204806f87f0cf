import { KIB } from "../../base/limits.ts";
import { setLruEntry } from "../../base/lru.ts";
import { dirname } from "../../base/paths.ts";
import {
  listDirectory,
  PRIVATE_DIRECTORY_OPTIONS,
  PRIVATE_FILE_OPTIONS,
  removeIfPresent,
  statIfPresent,
} from "../fs/files.ts";
import { computeHash } from "../fs/hashing.ts";
import { FileReplacement, writeAllSync } from "../fs/write.ts";
import { FileTable } from "./file_table.ts";

const FORMAT_VERSION = 5;
const CACHE_FILE = /^[\da-f]{32}(?:\.\w+)?\.scan/;
const LINE_FEED = 0x0a;
const MAX_ROOT_BYTES = 8 * KIB;
const MAX_CACHED_TABLES = 16;
/** Writing the cache entries of this many files costs about as much as rereading one file. */
const FILES_SAVED_PER_FILE_READ = 200;

/** The state cached between scans. Every part is revalidated against the disk, so a stale record only costs time. */
export interface CacheRecord<Metadata> {
  table: FileTable;
  /** The hash of table.manifest. */
  fingerprint: string;
  metadata: Metadata;
}

interface Header<Metadata> {
  fingerprint: string;
  metadata: Metadata;
  rowValueCount: number;
}

const memoryCache = new Map<string, { record: CacheRecord<unknown>; unsavedCost: number }>();

/** `kind` distinguishes several tables of one root. */
export async function getScanCachePath(root: string, cacheDirectory: string, kind: string = ""): Promise<string> {
  return `${cacheDirectory}/${await computeHash(root)}${kind && `.${kind}`}.scan`;
}

/** Returns the record that this process cached last, or else the one in the file at `path`. */
export async function loadCacheRecord<Metadata>(path: string): Promise<CacheRecord<Metadata> | undefined> {
  return memoryCache.get(path)?.record as CacheRecord<Metadata> | undefined ?? await readCacheFile(path);
}

export function isCachedInMemory(path: string): boolean {
  return memoryCache.has(path);
}

/** Caches `record` in memory, and in the file at `path` once the accumulated `cost` of rebuilding it justifies that. */
export async function saveCacheRecord<Metadata>(
  path: string,
  root: string,
  record: CacheRecord<Metadata>,
  cost: number,
): Promise<void> {
  const unsavedCost = (memoryCache.get(path)?.unsavedCost ?? 0) + cost;
  const shouldWrite = unsavedCost > record.table.count / FILES_SAVED_PER_FILE_READ;
  setLruEntry(memoryCache, path, { record, unsavedCost: shouldWrite ? 0 : unsavedCost }, MAX_CACHED_TABLES);
  if (shouldWrite) await writeCacheFile(path, root, record);
}

export function deleteCacheRecord(path: string): void {
  memoryCache.delete(path);
  removeIfPresent(path);
}

/**
 * The file has the root (line feeds as NUL) on one line and a checksum of the rest on the next. The rest is a line of
 * JSON, the table's numeric rows, and its manifest.
 */
async function readCacheFile<Metadata>(path: string): Promise<CacheRecord<Metadata> | undefined> {
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    bytes = Deno.readFileSync(path);
  } catch {
    return undefined;
  }
  const decoder = new TextDecoder();
  const checksumStart = bytes.indexOf(LINE_FEED) + 1;
  const body = bytes.subarray(bytes.indexOf(LINE_FEED, checksumStart) + 1);
  const checksum = decoder.decode(bytes.subarray(checksumStart, bytes.length - body.length));
  if (checksum !== await computeChecksumLine(body)) return undefined;
  const rowsStart = body.indexOf(LINE_FEED) + 1;
  const { rowValueCount, ...header }: Header<Metadata> = JSON.parse(decoder.decode(body.subarray(0, rowsStart)));
  const rowsEnd = rowsStart + rowValueCount * Float64Array.BYTES_PER_ELEMENT;
  return {
    ...header,
    table: new FileTable(body.subarray(rowsEnd), new Float64Array(body.slice(rowsStart, rowsEnd).buffer)),
  };
}

/** Does nothing if `path` is not writable: scans are then slower but still correct. */
async function writeCacheFile(path: string, root: string, { table, ...header }: CacheRecord<unknown>): Promise<void> {
  const headerLine = `${JSON.stringify({ ...header, rowValueCount: table.rows.length })}\n`;
  const body = await new Blob([headerLine, table.rows, table.manifestBytes]).bytes();
  const prefix = new TextEncoder().encode(`${root.replaceAll("\n", "\0")}\n${await computeChecksumLine(body)}`);
  try {
    Deno.mkdirSync(dirname(path), PRIVATE_DIRECTORY_OPTIONS);
    // The temporary file's name matches CACHE_FILE, so that `findStaleScanFiles` finds it after a crash.
    using replacement = new FileReplacement(path, `${path}.${crypto.randomUUID()}`);
    using file = Deno.openSync(replacement.tempPath, { write: true, createNew: true, ...PRIVATE_FILE_OPTIONS });
    for (const part of [prefix, body]) writeAllSync(file, part);
    replacement.commit();
  } catch { /* The next scan rereads the files. */ }
}

/** Returns the cache files of deleted checkouts, and the temporary files of interrupted writes. */
export function findStaleScanFiles(cacheDirectory: string): string[] {
  return listDirectory(cacheDirectory).filter((name) => CACHE_FILE.test(name))
    .map((name) => `${cacheDirectory}/${name}`)
    .filter((path) => !path.endsWith(".scan") || !statIfPresent(readCachedRoot(path)));
}

function readCachedRoot(path: string): string {
  try {
    using file = Deno.openSync(path);
    const buffer = new Uint8Array(MAX_ROOT_BYTES);
    const text = new TextDecoder().decode(buffer.subarray(0, file.readSync(buffer) ?? 0));
    return text.split("\n", 1)[0].replaceAll("\0", "\n");
  } catch {
    return "";
  }
}

async function computeChecksumLine(body: Uint8Array<ArrayBuffer>): Promise<string> {
  return `${FORMAT_VERSION}:${await computeHash(body)}\n`;
}
