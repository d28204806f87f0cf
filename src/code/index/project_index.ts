import { registerIdleCleanup } from "../../base/idle.ts";
import { setLruEntry } from "../../base/lru.ts";
import type { Database } from "../../store/database.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import type { CheckoutIndex, IndexLocation } from "./checkout_index.ts";
import { IndexFile, readCurrentGeneration } from "./index_file.ts";
import { refreshIndex, type RefreshResult } from "./refresh.ts";

const MAX_CACHED_CHECKOUTS = 8;
const projects = new Map<string, ProjectIndex>();

// Closing checkpoints the write-ahead log, which the next process would otherwise have to replay.
addEventListener("unload", () => projects.forEach((project) => project.close()));
registerIdleCleanup(() => projects.forEach((project) => project.dropCachedPages()));

/** This process's handle to one project's index: a single connection on which refreshes are serialized. */
export class ProjectIndex {
  #file: IndexFile | undefined;
  #generation = 0;
  #minGeneration = 1;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #checkouts = new Map<string, RefreshResult>();

  private constructor(readonly directory: string) {}

  static getInstance(directory: string): ProjectIndex {
    return projects.getOrInsertComputed(directory, () => new ProjectIndex(directory));
  }

  /** The generation of the last attempt to open the index. */
  get generation(): number {
    return this.#generation;
  }

  /** Makes the next use replace `generation` with an empty index, unless another process already has. */
  discardGeneration(generation: number): void {
    this.#minGeneration = Math.max(this.#minGeneration, generation + 1);
  }

  withDatabase<Result>(callback: (database: Database) => Result | Promise<Result>): Promise<Result> {
    const result = this.#queue.then(async () => callback(await this.#connect()));
    this.#queue = result.catch(() => {});
    return result;
  }

  refresh(location: IndexLocation): Promise<CheckoutIndex> {
    return this.withDatabase(async (database) => {
      const result = await refreshIndex(database, location, this.#checkouts.get(location.checkout));
      // A long-running process sees many worktrees come and go.
      for (const checkout of this.#checkouts.keys()) if (!statIfPresent(checkout)) this.#checkouts.delete(checkout);
      setLruEntry(this.#checkouts, location.checkout, result, MAX_CACHED_CHECKOUTS);
      return result.index;
    });
  }

  dropCachedPages(): void {
    this.#file?.database.exec("PRAGMA shrink_memory");
  }

  close(): void {
    this.#file?.database.close();
    this.#file = undefined;
    this.#checkouts.clear();
  }

  async #connect(): Promise<Database> {
    if (this.#file && !this.#file.isUnchangedOnDisk) this.discardGeneration(this.#file.generation);
    this.#generation = Math.max(await readCurrentGeneration(this.directory), this.#minGeneration);
    if (this.#file?.generation !== this.#generation) {
      this.close();
      this.#file = await IndexFile.open(this.directory, this.#generation);
    }
    return this.#file.database;
  }
}
