import type { Actor } from "../base/actor.ts";
import { type Clock, getCurrentTime, SYSTEM_CLOCK } from "../base/clock.ts";
import { Database } from "./database.ts";
import { DatabaseFile } from "./database_file.ts";
import { FORMAT_VERSION, requireSupportedVersion } from "./format.ts";
import { enableWriteAheadLog } from "./journal.ts";

/** One transaction: the connection, a timestamp taken at its start, and the actor. */
export interface Tx {
  db: Database;
  now: string;
  actor: Actor;
}

export interface StoreOptions {
  busyTimeoutMs?: number;
  /** The source of `tx.now`. */
  clock?: Clock;
}

/** The database of projects, tasks and runs. */
export class Store {
  private constructor(readonly database: Database, readonly file: DatabaseFile, private readonly clock: Clock) {}

  /** Opens, creates or migrates. Open a path once per process: closing a second handle would drop SQLite's locks. */
  static async open(path: string, { busyTimeoutMs, clock = SYSTEM_CLOCK }: StoreOptions = {}): Promise<Store> {
    const file = new DatabaseFile(path);
    let database: Database | undefined;
    try {
      database = new Database(path, { busyTimeoutMs });
      database.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
      // Migrate before enabling WAL, so that a new database's main file has the application ID from the start.
      if (requireSupportedVersion(database) < FORMAT_VERSION) {
        (await import("./migrations.ts")).applyMigrations(database);
      }
      await enableWriteAheadLog(database);
      // The first read opens the WAL.
      requireSupportedVersion(database);
      file.recordWalInode();
      return new Store(database, file, clock);
    } catch (error) {
      database?.close();
      file.close();
      throw error;
    }
  }

  /**
   * Opens for a single read where `open` fails because it cannot create files beside the database: on a full disk or in
   * a read-only directory. Returns undefined if the database has yet to be created or migrated.
   */
  static openReadOnly(path: string, clock: Clock): Store | undefined {
    const file = new DatabaseFile(path);
    let database: Database | undefined;
    let store: Store | undefined;
    try {
      database = new Database(path, { readOnly: file.hasWal ? "readonly_shm" : "immutable" });
      if (requireSupportedVersion(database) === FORMAT_VERSION) store = new Store(database, file, clock);
      return store;
    } finally {
      if (!store) [database, file].forEach((handle) => handle?.close());
    }
  }

  read<Result>(actor: Actor, callback: (tx: Tx) => Result): Result {
    return this.#requireIntactDatabase().read(() => callback(this.#createTx(actor)));
  }

  write<Result>(actor: Actor, callback: (tx: Tx) => Result): Result {
    return this.#requireIntactDatabase().write(() => callback(this.#createTx(actor)));
  }

  close(): void {
    // Closing would checkpoint the WAL into the overwritten file. SQLite itself detects a file that has moved.
    if (this.file.detectFileReplacement() && !this.file.isMoved) return;
    this.database.close();
    this.file.close();
  }

  #requireIntactDatabase(): Database {
    const replacementError = this.file.detectFileReplacement();
    if (replacementError) throw replacementError;
    return this.database;
  }

  #createTx(actor: Actor): Tx {
    // A newer Istok may have migrated the file since this process opened it.
    requireSupportedVersion(this.database);
    return { db: this.database, now: getCurrentTime(this.clock), actor };
  }
}
