import type { Actor } from "../../base/actor.ts";
import { type Clock, SYSTEM_CLOCK } from "../../base/clock.ts";
import { DataPaths, getDefaultDatabasePath } from "../../base/data_paths.ts";
import { joinPath } from "../../base/paths.ts";
import { isStorageError } from "../../store/errors.ts";
import { Store, type StoreOptions, type Tx } from "../../store/store.ts";
import { registerErasedSecrets } from "../../system/secrets/sources.ts";

/** A process's lazy database handle. The database opens on first use, so commands that need none never open it. */
export class StoreConnection {
  #paths: DataPaths | undefined;
  #pendingStore: Promise<Store> | undefined;
  #store: Store | undefined;

  constructor(private readonly database: string | undefined, private readonly options: StoreOptions = {}) {}

  get clock(): Clock {
    return this.options.clock ?? SYSTEM_CLOCK;
  }

  get paths(): DataPaths {
    const path = this.database ?? getDefaultDatabasePath();
    return this.#paths ??= new DataPaths(path.startsWith("/") ? path : joinPath(Deno.cwd(), path));
  }

  /** Whether the caller specified the database path. */
  get hasExplicitPath(): boolean {
    return this.database !== undefined;
  }

  get isOpen(): boolean {
    return !!this.#store;
  }

  /** The database path, or undefined if `paths` has not been read yet. */
  get openedPath(): string | undefined {
    return this.#paths?.database;
  }

  /** Retries after a failed open, and reopens a moved or deleted file, so that a server never writes to the old one. */
  open(): Promise<Store> {
    // Another process may have erased a secret since the last transaction.
    registerErasedSecrets(this.paths);
    if (this.#store?.file.isMoved) this.#closeStore();
    return this.#pendingStore ??= Store.open(this.paths.database, this.options).then(
      (store) => this.#store = store,
      (error) => {
        this.#pendingStore = undefined;
        throw error;
      },
    );
  }

  /** Falls back to a read-only connection if the disk is full or the data directory is read-only. */
  async read<Result>(actor: Actor, callback: (tx: Tx) => Result): Promise<Result> {
    let store: Store;
    try {
      store = await this.open();
    } catch (error) {
      const readOnlyStore = isStorageError(error) && Store.openReadOnly(this.paths.database, this.clock);
      if (!readOnlyStore) throw error;
      try {
        return readOnlyStore.read(actor, callback);
      } finally {
        readOnlyStore.close();
      }
    }
    return store.read(actor, callback);
  }

  async write<Result>(actor: Actor, callback: (tx: Tx) => Result): Promise<Result> {
    return (await this.open()).write(actor, callback);
  }

  async close(): Promise<void> {
    await this.#pendingStore?.catch(() => undefined);
    this.#closeStore();
  }

  #closeStore(): void {
    this.#store?.close();
    this.#store = this.#pendingStore = undefined;
  }
}
