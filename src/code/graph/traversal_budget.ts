import { MIB } from "../../base/limits.ts";
import type { SourceFile } from "./model/source_file.ts";
import type { GraphSource } from "./modules/module_system.ts";

/** A checkout with at most this much text is always traversed to the depth limit. */
const MAX_UNLIMITED_BYTES = 64 * MIB;
/** About half a second's work. */
const LIMITED_TRAVERSAL_BYTES = 32 * MIB;

/** Returns the budget of a traversal whose depth the caller did not choose. */
export function getDefaultTraversalBytes({ files }: GraphSource): number {
  const totalBytes = files.columns.sizes.reduce((sum, size) => sum + size, 0);
  return totalBytes > MAX_UNLIMITED_BYTES ? LIMITED_TRAVERSAL_BYTES : Infinity;
}

/** Limits the total size of the distinct files that a traversal reads. The first level is always read completely. */
export class TraversalBudget {
  readonly #files = new Set<SourceFile>();
  #remainingBytes: number;

  constructor(maxBytes: number) {
    this.#remainingBytes = maxBytes;
  }

  get isExceeded(): boolean {
    return this.#remainingBytes < 0;
  }

  addFiles(files: Iterable<SourceFile>): void {
    for (const file of files) {
      if (!this.#files.has(file)) this.#remainingBytes -= file.size;
      this.#files.add(file);
    }
  }
}
