import { setLruEntry } from "../../../base/lru.ts";
import type { CheckoutIndex, IndexedFile } from "../../index/location.ts";

const MAX_CACHED_FILES = 100;

const sourceCache = new Map<IndexedFile, Source>();

class Source {
  #lines: string[] | undefined;

  constructor(readonly text: string) {}

  get lines(): string[] {
    return this.#lines ??= this.text.split("\n");
  }
}

/** The result is cached, because masking secrets is slow and queries often read the same files. */
export function loadSource(index: CheckoutIndex, file: IndexedFile): Source {
  const source = sourceCache.get(file) ?? new Source(index.readText(file.path));
  setLruEntry(sourceCache, file, source, MAX_CACHED_FILES);
  return source;
}
