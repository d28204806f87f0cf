/**
 * The files of a repository that are known to equal their blobs in a recent commit. All its worktrees share them, so a
 * claim compares only what differs from them with git, and a new worktree's first scan does not read them.
 */
import { GitError } from "../git/errors.ts";
import { runGit, splitNulRecords } from "../git/run_git.ts";
import { listTree } from "../git/trees.ts";
import { findGitLocation } from "../git/worktrees.ts";
import { type CacheRecord, getScanCachePath, loadCacheRecord, saveCacheRecord } from "./cache.ts";
import { type FileRecord, FileTable, type ScannedFile } from "./file_table.ts";
import { FILE_MODE } from "./files.ts";
import { Manifest } from "./manifest.ts";
import type { Scan } from "./scan.ts";
import { StatReader } from "./stat_reader.ts";
import { ABSENT } from "./stat_signature.ts";

type CommittedRecord = CacheRecord<{ commit: string }>;
type CleanFile = Pick<FileRecord, "statSignature" | "size" | "mode">;

/** Selects the files to which no attribute applies that could change their content but not their size. */
const UNFILTERED_PATHSPEC = ":(attr:!filter !ident !working-tree-encoding)";
/** An entry of `git ls-files -z --debug`. Output of another form matches nothing, and the files are then read. */
const INDEX_ENTRY =
  /([^\0]+)\0 {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n {2}dev: \d+\tino: (\d+)\n.*\n {2}size: (\d+)\t.*\n/gy;
/** An entry of `git ls-tree -z --long`. */
const TREE_ENTRY = /\d+ \w+ \w+ +(\S+)\t([^\0]+)\0/gy;

/** Returns undefined if `root` is in no repository. */
export async function getCommittedCachePath(root: string, cacheDirectory: string): Promise<string | undefined> {
  const location = findGitLocation(root);
  return location &&
    await getScanCachePath(location.commonDirectory + root.slice(location.root.length), cacheDirectory, "committed");
}

/** Returns the entries under `root` whose content is known to be that of `commit`, with LF or CRLF line endings. */
export async function loadCommittedManifest(root: string, cacheDirectory: string, commit: string): Promise<Manifest> {
  const record = await loadCommittedRecord(root, cacheDirectory);
  if (!record || record.metadata.commit === commit) return record?.table.manifest ?? new Manifest();
  const changedPaths = await listChangedPaths(root, ["diff-tree", "-r"], [record.metadata.commit, commit]);
  return changedPaths ? record.table.manifest.apply(new Map(changedPaths.map((path) => [path, null]))) : new Manifest();
}

/** `files` are sorted by path, and each has the content that `commit` has under `root`. */
export async function saveCommittedFiles(
  root: string,
  cacheDirectory: string,
  commit: string,
  files: [path: string, file: ScannedFile][],
): Promise<void> {
  const location = findGitLocation(root);
  const cachePath = await getCommittedCachePath(root, cacheDirectory);
  if (!location || !cachePath) return;
  const table = FileTable.fromRecords(
    files.map(([path, file]) => ({ ...file, path, statSignature: ABSENT, isRacy: true })),
  );
  await saveCacheRecord(
    cachePath,
    location.commonDirectory,
    { table, fingerprint: "", metadata: { commit } },
    Infinity,
  );
}

/** Returns records for the files under `root` that need not be read, since they have a blob whose hash is known. */
export async function loadSeedTable(root: string, cacheDirectory: string): Promise<FileTable | undefined> {
  const record = await loadCommittedRecord(root, cacheDirectory);
  if (!record) return undefined;
  const cleanFiles = await loadCleanFiles(root, record.metadata.commit);
  return FileTable.fromRecords(record.table.records.flatMap(({ path, hash, size }): FileRecord[] => {
    const file = cleanFiles.get(path);
    // Converting line endings changes the size.
    return file?.size === size ? [{ ...file, path, tracked: true, hash, isRacy: false }] : [];
  }));
}

/** Returns the paths of `scan` that git's index shows to have exactly the bytes of their blobs in `commit`. */
export async function listIndexedPaths(scan: Scan, commit: string): Promise<Set<string>> {
  const [cleanFiles, listing = ""] = await Promise.all([
    loadCleanFiles(scan.root, commit),
    listTree(scan.root, commit, undefined, { flags: ["--long"] }).catch(ignoreGitError),
  ]);
  const paths = new Set<string>();
  for (const [, blobSize, path] of listing.matchAll(TREE_ENTRY)) {
    const [file, scanned] = [cleanFiles.get(path), scan.files.get(path) as FileRecord | undefined];
    const isAsScanned = scanned?.isRacy === false && scanned.statSignature === file?.statSignature;
    if (isAsScanned && file.size === Number(blobSize)) paths.add(path);
  }
  return paths;
}

/**
 * Returns the regular files under `root` that equal `commit` except for line endings, without reading them: git's index
 * has the committed blob for each, and each has the ctime, mtime, inode and size that git recorded, to the nanosecond.
 */
async function loadCleanFiles(root: string, commit: string): Promise<Map<string, CleanFile>> {
  const files = new Map<string, CleanFile>();
  using reader = new StatReader(root);
  const encoder = new TextEncoder();
  const indexPath = encoder.encode(`${findGitLocation(root)?.gitDirectory}/index\0`);
  const indexSignature = reader.readSignature(indexPath);
  const indexTime = reader.getLastStat()?.ctime;
  if (indexSignature === ABSENT || !indexTime) return files;
  const [changedPaths, listing] = await Promise.all([
    listChangedPaths(root, ["diff-index", "--cached"], [commit]),
    runGit(root, ["ls-files", "-z", "--debug", "--", UNFILTERED_PATHSPEC]).catch(ignoreGitError),
  ]);
  if (!changedPaths || !listing || reader.readSignature(indexPath) !== indexSignature) return files;
  for (const [, path, ...indexFields] of listing.matchAll(INDEX_ENTRY)) {
    const statSignature = reader.readSignature(encoder.encode(`${path}\0`));
    const { ctime, mtime, inode, mode, size } = reader.getLastStat()!;
    const isRegularFile = statSignature !== ABSENT && (mode & 0o170000) === 0o100000;
    // As in git, a file that is not older than the index may have been written again within the same clock tick.
    const isOlderThanIndex = (ctime[0] - indexTime[0] || ctime[1] - indexTime[1]) < 0;
    if (!isRegularFile || !isOlderThanIndex || indexFields.join() !== [ctime, mtime, inode, size].join()) continue;
    files.set(path, { statSignature, size, mode: mode & 0o100 ? FILE_MODE.executable : FILE_MODE.plain });
  }
  for (const path of changedPaths) files.delete(path);
  return files;
}

async function loadCommittedRecord(root: string, cacheDirectory: string): Promise<CommittedRecord | undefined> {
  const cachePath = await getCommittedCachePath(root, cacheDirectory);
  return cachePath === undefined ? undefined : await loadCacheRecord(cachePath);
}

/** Returns undefined if git fails, as it does once it has pruned the cached commit. */
async function listChangedPaths(root: string, command: string[], commits: string[]): Promise<string[] | undefined> {
  const args = [...command, "-z", "--name-only", "--no-renames", "--relative", "--end-of-options", ...commits, "--"];
  return await runGit(root, args).then(splitNulRecords, ignoreGitError);
}

/** The caller then reads the files, and a broken repository fails in its other calls of git. */
function ignoreGitError(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
}
