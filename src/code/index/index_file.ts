import { KIB, MIB } from "../../base/limits.ts";
import { DAY } from "../../base/time.ts";
import { Database } from "../../store/database.ts";
import { enableWriteAheadLog } from "../../store/journal.ts";
import { listDirectory, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { getSchemaVersion, INDEX_SCHEMA } from "./schema.ts";
import { assertNoLostWrites } from "./unsynced_writes.ts";

/**
 * An index is replaced by starting a file of the next generation, never by reusing its name: other processes may still
 * have the old one open, and SQLite pairs a database with its -wal and -shm files by name.
 */
const FILE_NAME = /^(\w+)-(\d+)\.db/;
/** Twice the default, since most rows have several KiB. */
const PAGE_SIZE = 8 * KIB;
const SHARED_MEMORY_BLOCK = 32 * KIB;

/** Returns the newest generation in `directory`, or 0 if it has no index file. */
export async function readCurrentGeneration(directory: string): Promise<number> {
  const version = await getSchemaVersion();
  return Math.max(0, ...listDirectory(directory).map((name) => parseGeneration(name, version) ?? 0));
}

function parseGeneration(name: string, version: string): number | undefined {
  const match = FILE_NAME.exec(name);
  return match?.[1] === version ? Number(match[2]) : undefined;
}

export class IndexFile {
  readonly #identity: string;

  private constructor(readonly database: Database, readonly generation: number) {
    this.#identity = readFileIdentity(database.path);
  }

  /** Opens `generation`. If it does not exist, creates it and removes the earlier generations. */
  static async open(directory: string, generation: number): Promise<IndexFile> {
    const version = await getSchemaVersion();
    const database = new Database(`${directory}/${version}-${generation}.db`);
    try {
      database.exec(`PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${MIB}`);
      if (isUninitialized(database)) {
        await createSchema(database);
        removeSupersededFiles(directory, version, generation);
      }
      assertNoLostWrites(database);
      return new IndexFile(database, generation);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** False if the files were deleted, replaced or truncated while this connection was open. */
  get isUnchangedOnDisk(): boolean {
    return readFileIdentity(this.database.path) === this.#identity;
  }
}

/** The -shm file is memory-mapped, so accessing it after truncation would crash the process. */
function readFileIdentity(path: string): string {
  const sharedMemoryInfo = statIfPresent(`${path}-shm`);
  return [statIfPresent(path)?.ino, sharedMemoryInfo?.ino, (sharedMemoryInfo?.size ?? 0) >= SHARED_MEMORY_BLOCK].join();
}

function isUninitialized(database: Database): boolean {
  return database.value("PRAGMA user_version") === 0;
}

async function createSchema(database: Database): Promise<void> {
  // An empty database has no data to lose, so its first write skips fsync.
  database.exec(`PRAGMA synchronous = OFF; PRAGMA page_size = ${PAGE_SIZE}`);
  await enableWriteAheadLog(database);
  database.write(() => isUninitialized(database) && database.exec(`${INDEX_SCHEMA}; PRAGMA user_version = 1`));
  database.exec("PRAGMA synchronous = NORMAL");
}

/** Files of another schema version are kept for a day, since a server of that version may still be running. */
export function removeSupersededFiles(directory: string, version: string, generation: number): void {
  for (const name of listDirectory(directory).filter((name) => FILE_NAME.test(name))) {
    const path = `${directory}/${name}`;
    const fileGeneration = parseGeneration(name, version);
    const ageMs = Date.now() - (statIfPresent(path)?.mtime?.getTime() ?? 0);
    if (fileGeneration === undefined ? ageMs > DAY : fileGeneration < generation) removeIfPresent(path);
  }
}
