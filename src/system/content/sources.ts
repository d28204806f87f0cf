import { LIMITS } from "../../base/limits.ts";
import { lstatIfPresent } from "../fs/files.ts";
import { computeHash, hashFile } from "../fs/hashing.ts";
import { hasCommit } from "../git/commits.ts";
import { GitError } from "../git/errors.ts";
import {
  computeBlobId,
  exportFiles,
  readBlobs,
  readCommitTree,
  SUBMODULE_MODE,
  type TreeEntry,
} from "../git/objects.ts";
import { listIndexedPaths, loadCommittedManifest, saveCommittedFiles } from "../scan/committed_files.ts";
import { isUnreadable, type Scan, type ScannedFile } from "../scan/scan.ts";
import type { Content, ContentStore, FileVersion } from "./store.ts";

type ScanEntry = [path: string, file: ScannedFile];

const CARRIAGE_RETURN = 13;
const LINE_FEED = 10;
const BATCH_FILE_COUNT = 64;
/** Reading this many files takes about as long as the git processes that would show them to be unchanged. */
const MAX_FILES_READ_WITHOUT_INDEX = 200;
/** Rewriting the cache of committed files costs about as much as hashing this fraction of its files. */
const MIN_CACHE_UPDATE_RATIO = 1 / 100;

/** Returns what a scan hashes: a file's bytes or a symlink's target. Undefined if missing, unreadable or too large. */
export function readWorkingFile(path: string, maxBytes: number = LIMITS.keptFileBytes): Content | undefined {
  const info = lstatIfPresent(path);
  try {
    if (info?.isSymlink) return new TextEncoder().encode(Deno.readLinkSync(path));
    return info?.isFile && info.size <= maxBytes ? Deno.readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Stores the files of `scan` that cannot be restored byte for byte from `commit`. */
export async function storeUncommittedFiles(
  store: ContentStore,
  cacheDirectory: string,
  scan: Scan,
  commit: string | null,
): Promise<void> {
  const uncommitted = commit ? await listUncommittedFiles(cacheDirectory, scan, commit) : [...scan.files];
  await storeWorkingFiles(store, scan.root, uncommitted);
}

/** Stores `entries` of the checkout `root`, smallest first, up to `LIMITS.keptBytes`. Skips a file that has changed. */
export async function storeWorkingFiles(store: ContentStore, root: string, entries: ScanEntry[]): Promise<void> {
  let remainingBytes = LIMITS.keptBytes;
  const selected = entries.toSorted(([, a], [, b]) => a.size - b.size)
    .filter(([, file]) => isStorable(file) && (remainingBytes -= file.size) >= 0);
  await forEachEntry(selected, async ([path, { hash }]) => {
    if (await store.retain(hash)) return;
    const content = readWorkingFile(`${root}/${path}`);
    if (content && await computeHash(content) === hash) store.write(hash, content);
  });
}

/** Stores the content of each path in `commit`, as it is or with CRLF line endings, if that has the expected hash. */
export async function storeCommittedFiles(
  store: ContentStore,
  root: string,
  commit: string,
  hashesByPath: ReadonlyMap<string, string>,
): Promise<void> {
  const tree = await readTreeIfAvailable(root, commit, [...hashesByPath.keys()]);
  const blobs = await readBlobs(root, [...hashesByPath.keys()].flatMap((path) => tree.get(path)?.objectId ?? []));
  for (const [path, hash] of hashesByPath) {
    const blob = blobs.get(tree.get(path)?.objectId ?? "");
    if (!blob || blob.length > LIMITS.keptFileBytes) continue;
    const content = await computeHash(blob) === hash ? blob : toCrlf(blob);
    if (content === blob || await computeHash(content) === hash) store.write(hash, content);
  }
}

/** Stores `paths` of `commit` as a checkout would write them. Returns the version of each that is a file in `commit`. */
export async function storeExportedFiles(
  store: ContentStore,
  root: string,
  commit: string,
  paths: string[],
): Promise<Map<string, FileVersion>> {
  const tree = await readCommitTree(root, commit, paths);
  const filePaths = paths.filter((path) => tree.has(path) && tree.get(path)!.mode !== SUBMODULE_MODE);
  using tempDirectory = store.createTempDirectory();
  const directory = await exportFiles(root, commit, filePaths, tempDirectory.path);
  const versions = new Map<string, FileVersion>();
  for (const path of filePaths) {
    const location = `${directory}/${path}`;
    const content = readWorkingFile(location);
    const hash = await (content ? computeHash(content) : hashFile(location, Deno.statSync(location).size));
    if (content) store.write(hash, content);
    versions.set(path, { hash, mode: tree.get(path)!.mode });
  }
  return versions;
}

/**
 * Compares content with blob IDs instead of asking `git status`, which runs clean filters, trusts assume-unchanged and
 * calls a file unmodified although its blob lacks some of its bytes.
 */
async function listUncommittedFiles(cacheDirectory: string, scan: Scan, commit: string): Promise<ScanEntry[]> {
  const { root } = scan;
  const unknown = (await loadCommittedManifest(root, cacheDirectory, commit)).diff(scan.manifest)
    .flatMap(({ path, after }): ScanEntry[] => after ? [[path, scan.files.get(path)!]] : []);
  const indexedPaths = unknown.length > MAX_FILES_READ_WITHOUT_INDEX ? await listIndexedPaths(scan, commit) : undefined;
  const uncommitted = new Map(unknown.filter(([path]) => !indexedPaths?.has(path)));
  const tree = await readTreeIfAvailable(root, commit, [...uncommitted.keys()]);
  await forEachEntry(
    [...uncommitted].filter(([path, file]) => tree.has(path) && isStorable(file)),
    async ([path, { hash }]) => {
      const content = readWorkingFile(`${root}/${path}`);
      const isCommitted = content && await isRestorable(content, tree.get(path)!.objectId);
      if (isCommitted && await computeHash(content) === hash) uncommitted.delete(path);
    },
  );
  if (unknown.length - uncommitted.size > scan.files.size * MIN_CACHE_UPDATE_RATIO) {
    await saveCommittedFiles(root, cacheDirectory, commit, [...scan.files].filter(([path]) => !uncommitted.has(path)));
  }
  return [...uncommitted];
}

async function isRestorable(content: Content, objectId: string): Promise<boolean> {
  if (await computeBlobId(content, objectId.length) === objectId) return true;
  if (!content.includes(CARRIAGE_RETURN)) return false;
  const withLf = content.filter((byte, index) => byte !== CARRIAGE_RETURN || content[index + 1] !== LINE_FEED);
  return toCrlf(withLf).length === content.length && await computeBlobId(withLf, objectId.length) === objectId;
}

function toCrlf(content: Content): Content {
  const converted = new Uint8Array(content.length * 2);
  let length = 0;
  for (const byte of content) {
    if (byte === LINE_FEED) converted[length++] = CARRIAGE_RETURN;
    converted[length++] = byte;
  }
  return converted.subarray(0, length);
}

async function readTreeIfAvailable(root: string, commit: string, paths: string[]): Promise<Map<string, TreeEntry>> {
  try {
    return await readCommitTree(root, commit, paths);
  } catch (error) {
    if (error instanceof GitError && !await hasCommit(root, commit)) return new Map();
    throw error;
  }
}

function isStorable(file: ScannedFile): boolean {
  return file.size <= LIMITS.keptFileBytes && !isUnreadable(file);
}

/** Hashing is asynchronous, so batches keep its threads busy while they bound the content in memory. */
async function forEachEntry(entries: ScanEntry[], callback: (entry: ScanEntry) => Promise<void>): Promise<void> {
  let batch: Promise<void>[] = [];
  let batchBytes = 0;
  for (const entry of entries) {
    batch.push(callback(entry));
    batchBytes += entry[1].size;
    if (batch.length < BATCH_FILE_COUNT && batchBytes < LIMITS.keptFileBytes) continue;
    await Promise.all(batch);
    [batch, batchBytes] = [[], 0];
  }
  await Promise.all(batch);
}
