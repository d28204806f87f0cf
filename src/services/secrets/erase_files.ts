import { Buffer } from "node:buffer";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import type { DataPaths } from "../../base/data_paths.ts";
import { MIB } from "../../base/limits.ts";
import { basename, isWithinDirectory } from "../../base/paths.ts";
import { removeScratchCheckouts } from "../../checks/scratch/pool.ts";
import { Database } from "../../store/database.ts";
import { listDirectory, lstatIfPresent, removeIfPresent } from "../../system/fs/files.ts";
import { writeFileAtomic } from "../../system/fs/output_file.ts";
import { readRange } from "../../system/process/log_format.ts";
import { hashFileSha256 } from "../run/artifact_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { isInRows } from "./erase_rows.ts";
import { MAX_SECRET_BYTES, type SecretEraser } from "./eraser.ts";

const CHUNK_BYTES = 4 * MIB;
/** More than the longest encoding of a secret. */
const CHUNK_OVERLAP_BYTES = 16 * MAX_SECRET_BYTES;

export interface ErasedFiles {
  rewritten: string[];
  removed: string[];
  /** The logs that hold the secret and that a running command still writes. */
  busy: string[];
}

/** Rewrites the logs, test results and artifacts that hold the secret, and removes the copies and caches that may. */
export async function eraseFromFiles(
  context: ServiceContext,
  eraser: SecretEraser,
  dryRun: boolean,
): Promise<ErasedFiles> {
  const { paths } = context;
  const openLogPaths = await context.read((tx) =>
    tx.db.all<{ id: string; run_id: string }>("SELECT id, run_id FROM executions WHERE status = 'running'")
      .map(({ id, run_id }) => paths.getLogPath(run_id, id))
  );
  const affectedPaths = [...walkFiles(paths.artifacts), ...walkFiles(paths.manifests)].filter((path) =>
    isCompressed(path) ? eraser.isInBytes(readCompressedFile(path)) : isInFile(path, eraser)
  );
  const files = {
    rewritten: affectedPaths.filter((path) => !openLogPaths.includes(path)),
    busy: affectedPaths.filter((path) => openLogPaths.includes(path)),
    // Content is addressed by its hash, so a masked copy would pass for the original in a baseline run.
    removed: [
      ...[paths.content, paths.scanCache].flatMap((directory) => findFilesWithSecret(directory, eraser)),
      ...findMigrationBackups(paths).filter((path) => isInBackup(path, eraser)),
    ],
  };
  if (dryRun) return files;
  for (const path of files.rewritten) await rewriteFile(context, path, eraser);
  // The indexes hold split and lowercased words, and a scratch checkout has compressed git objects. Both are rebuilt.
  [...files.removed, paths.indexes].forEach(removeIfPresent);
  removeScratchCheckouts(paths.scratch, false);
  return files;
}

/** Returns the files outside the logs and artifacts that still hold the secret. With `dryRun`, those that would. */
export function findRemainingFiles(paths: DataPaths, eraser: SecretEraser, dryRun: boolean): string[] {
  // Closing a second handle on a database file would release this process's locks on it.
  const isSearched = (path: string): boolean =>
    !isWithinDirectory(paths.artifacts, path) && ![paths.database, `${paths.database}-shm`].includes(path);
  return (dryRun ? [paths.worktrees] : paths.internalPaths.filter(isSearched)).flatMap((path) =>
    findFilesWithSecret(path, eraser)
  );
}

async function rewriteFile(context: ServiceContext, path: string, eraser: SecretEraser): Promise<void> {
  const previousHash = await hashFileSha256(path);
  const content = isCompressed(path) ? readCompressedFile(path) : Buffer.from(Deno.readFileSync(path).buffer);
  const erased = /\.json(?:\.gz)?$/.test(path)
    ? Buffer.from(eraser.eraseJson(content.toString()))
    : eraser.eraseBytes(content);
  writeFileAtomic(path, [isCompressed(path) ? gzipSync(erased) : erased]);
  const sha256 = await hashFileSha256(path);
  // An artifact that did not match its hash before must not pass `run artifact verify` afterwards.
  const sql = "UPDATE artifacts SET sha256 = ?, bytes = ? WHERE id = ? AND sha256 = ?";
  await context.write((tx) => tx.db.run(sql, sha256, erased.length, basename(path), previousHash));
}

function findMigrationBackups({ database, directory }: DataPaths): string[] {
  return listDirectory(directory).map((name) => `${directory}/${name}`)
    .filter((path) => path.startsWith(`${database}.format-`) && path.endsWith(".backup"));
}

/** A value that spans pages is not contiguous in the file, so the rows are searched too. */
function isInBackup(path: string, eraser: SecretEraser): boolean {
  if (isInFile(path, eraser)) return true;
  const backup = new Database(path, { readOnly: "immutable" });
  try {
    return isInRows(backup, eraser);
  } finally {
    backup.close();
  }
}

function findFilesWithSecret(root: string, eraser: SecretEraser): string[] {
  return walkFiles(root).filter((path) => isInFile(path, eraser)).toArray();
}

function* walkFiles(path: string): Generator<string> {
  const info = lstatIfPresent(path);
  if (info?.isFile) yield path;
  else if (info?.isDirectory) { for (const name of listDirectory(path)) yield* walkFiles(`${path}/${name}`); }
}

function isInFile(path: string, eraser: SecretEraser): boolean {
  const size = lstatIfPresent(path)?.size;
  if (!size) return false;
  using file = Deno.openSync(path);
  for (let start = 0; start < size; start += CHUNK_BYTES) {
    const bytes = readRange(file, start, Math.min(size, start + CHUNK_BYTES + CHUNK_OVERLAP_BYTES));
    if (eraser.isInBytes(Buffer.from(bytes.buffer, 0, bytes.length))) return true;
  }
  return false;
}

function isCompressed(path: string): boolean {
  return path.endsWith(".gz");
}

/** A crash can leave a truncated file, which the flush option reads as far as it goes. */
function readCompressedFile(path: string): Buffer {
  return gunzipSync(Deno.readFileSync(path), { finishFlush: constants.Z_SYNC_FLUSH });
}
