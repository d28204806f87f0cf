import type { FileTable, ScannedFile } from "./file_table.ts";

/** A binary search of the table costs about as much as adding this many files to a Map. */
const SEARCH_COST = 10;

/** The files of a table by path. It builds its Map only for iteration or for many lookups. */
export class FileMap implements ReadonlyMap<string, ScannedFile> {
  readonly #table: FileTable;
  #map: Map<string, ScannedFile> | undefined;
  #searchCount = 0;

  constructor(table: FileTable) {
    this.#table = table;
  }

  get size(): number {
    return this.#table.count;
  }

  get(path: string): ScannedFile | undefined {
    const shouldSearch = !this.#map && ++this.#searchCount * SEARCH_COST < this.size;
    return shouldSearch ? this.#table.findRecord(path) : this.#getMap().get(path);
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  forEach(callback: (file: ScannedFile, path: string, map: ReadonlyMap<string, ScannedFile>) => void): void {
    this.#getMap().forEach(callback);
  }

  entries(): MapIterator<[string, ScannedFile]> {
    return this.#getMap().entries();
  }

  keys(): MapIterator<string> {
    return this.#getMap().keys();
  }

  values(): MapIterator<ScannedFile> {
    return this.#getMap().values();
  }

  [Symbol.iterator](): MapIterator<[string, ScannedFile]> {
    return this.entries();
  }

  #getMap(): Map<string, ScannedFile> {
    if (this.#map) return this.#map;
    this.#map = new Map();
    for (const record of this.#table.records) this.#map.set(record.path, record);
    return this.#map;
  }
}
