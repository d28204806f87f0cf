import { IstokError } from "../../base/errors.ts";
import type { CheckoutIndex, IndexLocation } from "./checkout_index.ts";
import { isBeingCompleted } from "./deferred_parsing.ts";
import { isCorruptionError, isDatabaseIntact, toIndexError } from "./errors.ts";
import { readCurrentGeneration } from "./index_file.ts";
import { ProjectIndex } from "./project_index.ts";

export type { CheckoutIndex, IndexLocation, IndexProgress } from "./checkout_index.ts";
export type { IndexedFile } from "./file_list.ts";

const MAX_ATTEMPTS = 5;

/**
 * Calls `callback` with an up-to-date index of the checkout. If the index is found to be corrupt, including inside
 * `callback`, it is rebuilt and `callback` is called again.
 */
export async function withFreshIndex<Result>(
  location: IndexLocation,
  callback: (index: CheckoutIndex) => Result | Promise<Result>,
): Promise<Result> {
  const project = ProjectIndex.getInstance(location.directory);
  for (let attempt = 1;; attempt++) {
    let index: CheckoutIndex | undefined;
    let generation: number | undefined;
    try {
      index = await project.refresh(location);
      generation = project.generation;
      return await callback(index);
    } catch (error) {
      if (error instanceof IstokError || location.signal?.aborted) throw error;
      // Another process rebuilt or removed the index concurrently.
      if (attempt < MAX_ATTEMPTS && await readCurrentGeneration(location.directory) !== project.generation) continue;
      const isCorrupt = isCorruptionError(error) || (index !== undefined && !isDatabaseIntact(index.database));
      if (isCorrupt && attempt < MAX_ATTEMPTS) project.discardGeneration(generation ?? project.generation);
      else throw index && !isCorrupt ? error : toIndexError(error, location.directory);
    } finally {
      if (index?.pending.count && location.onPartial && !isBeingCompleted(location.directory)) location.onPartial();
    }
  }
}
