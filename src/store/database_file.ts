import { IstokError, UsageError } from "../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../base/hints.ts";
import { ensurePrivateFile, getPathErrorReason, statIfPresent } from "../system/fs/files.ts";
import { truncateToLine } from "../text/format.ts";
import { APPLICATION_ID } from "./format.ts";

const JOURNAL_MODE_OFFSET = 18;
const WRITE_AHEAD_MODE = 2;
const APPLICATION_ID_OFFSET = 68;

/**
 * Accesses a database file without SQLite, which may replay a journal into a file just by opening or closing it.
 * The handle stays open as long as the connection: closing any handle on a file drops the process's locks on it.
 */
export class DatabaseFile {
  readonly #file: Deno.FsFile;
  readonly #inode: number | null;
  readonly #header = new DataView(new ArrayBuffer(APPLICATION_ID_OFFSET + 4));
  #walInode: number | null | undefined;

  /** Creates an empty file if `path` does not exist. Throws if the file is not an Istok database. */
  constructor(readonly path: string) {
    this.#file = openRegularFile(path);
    try {
      this.#inode = this.#file.statSync().ino;
      // SQLite writes a WAL only after the header enables WAL mode, so check for the WAL before reading the header.
      const hasWal = this.hasWal;
      if (this.#readHeader() && !this.#isIstokDatabase) throw createForeignDatabaseError(path);
      if (hasWal && this.#isIstokDatabase && !this.#isWalMode) throw createStaleWalError(path);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Whether the write-ahead log (WAL) exists and is not empty. */
  get hasWal(): boolean {
    return !!statIfPresent(`${this.path}-wal`)?.size;
  }

  /** Whether `path` now refers to a different inode, or no longer exists. */
  get isMoved(): boolean {
    return statIfPresent(this.path)?.ino !== this.#inode;
  }

  /** Records the inode of the WAL that the connection has opened. */
  recordWalInode(): void {
    this.#walInode = statIfPresent(`${this.path}-wal`)?.ino;
  }

  /** Returns an error if the database file or its WAL was overwritten or deleted while the connection was open. */
  detectFileReplacement(): IstokError | undefined {
    if (this.#readHeader() && !this.#isIstokDatabase) return createForeignDatabaseError(this.path);
    if (!this.#isIstokDatabase) return createFileReplacedError(this.path);
    if (this.#walInode === undefined) return undefined;
    const isSameWal = this.#isWalMode && statIfPresent(`${this.path}-wal`)?.ino === this.#walInode;
    return isSameWal ? undefined : createFileReplacedError(this.path);
  }

  close(): void {
    this.#file.close();
  }

  get #isIstokDatabase(): boolean {
    return this.#header.getInt32(APPLICATION_ID_OFFSET) === APPLICATION_ID;
  }

  get #isWalMode(): boolean {
    return this.#header.getUint8(JOURNAL_MODE_OFFSET) === WRITE_AHEAD_MODE;
  }

  /** Reads the file header into #header. Returns false if the file is empty. */
  #readHeader(): boolean {
    this.#file.seekSync(0, Deno.SeekMode.Start);
    return !!this.#file.readSync(new Uint8Array(this.#header.buffer).fill(0));
  }
}

function openRegularFile(path: string): Deno.FsFile {
  const createPathError = (reason: string): UsageError =>
    new UsageError(
      `Cannot use ${truncateToLine(path, 300)} as the database: ${reason}.`,
      createHint`Name a file with ${citeArgument("database")} or ISTOK_DATABASE, then repeat the command.`,
      { field: "database" },
    );
  if (path.endsWith("/") || statIfPresent(path)?.isFile === false) throw createPathError("it is not a regular file");
  try {
    ensurePrivateFile(path);
    return Deno.openSync(path);
  } catch (error) {
    const reason = getPathErrorReason(error);
    throw reason ? createPathError(`the path does not lead to a file (${reason})`) : error;
  }
}

function createForeignDatabaseError(database: string): IstokError {
  return new IstokError(
    "incompatible_database",
    `Cannot use ${database}: it is not an Istok database. It was left untouched.`,
    createHint`Name another file with ${citeArgument("database")} or ISTOK_DATABASE, then run ${citeCommand("init")}.`,
    { database },
  );
}

/** SQLite finds a database's WAL by name, and would apply the previous database's changes to a restored one. */
function createStaleWalError(database: string): IstokError {
  return new IstokError(
    "incompatible_database",
    `Cannot use ${database}: the -wal file beside it belongs to the database that it replaced. It was left untouched.`,
    `Stop any agent or service that runs Istok, move ${database}-wal and ${database}-shm away, then repeat the command.`,
    { database },
  );
}

function createFileReplacedError(database: string): IstokError {
  return new IstokError(
    "incompatible_database",
    `Cannot use ${database}: it was overwritten, or its -wal file removed, while this process had it open.`,
    "Restart the agent or service that runs Istok, then repeat the command.",
    { database },
  );
}
