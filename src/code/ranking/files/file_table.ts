import type { Database } from "../../../store/database.ts";
import type { FileList } from "../../index/file_list.ts";
import type { CheckoutIndex, IndexedFile } from "../../index/location.ts";
import { computeFnvHash } from "../../index/record/terms.ts";
import type { FileKind } from "../query/file_kind.ts";
import { parseSegments, type Segment } from "./path_segments.ts";
import { PathTable } from "./path_table.ts";

export { type Segment, splitModulePath } from "./path_segments.ts";

const TEST_AFFIX = /^(?:tests?|spec)$/;
/** Grouping the files by name costs about as much as scanning their names this many times. */
const MAX_NAME_SCANS = 50;

const tables = new WeakMap<FileList, FileTable>();
const lastPathTables = new WeakMap<Database, PathTable>();
const segmentCaches = new WeakMap<PathTable, Map<string, Segment>>();

/** The ranking data of one file. `file` and `segments` are created on first use, so loops over all files avoid them. */
export class FileEntry {
  readonly #table: FileTable;
  #segments: Segment[] | undefined;

  constructor(table: FileTable, readonly fileIndex: number) {
    this.#table = table;
  }

  get file(): IndexedFile {
    return this.#table.files.getFile(this.fileIndex);
  }

  get kind(): FileKind {
    return this.#table.paths.getKind(this.fileIndex);
  }

  /** The path in import form: no extension, and `a/index.ts` is `a`. */
  get segments(): Segment[] {
    const cache = segmentCaches.getOrInsertComputed(this.#table.paths, () => new Map());
    return this.#segments ??= parseSegments(this.file.path, cache);
  }
}

/** The files of one state of a checkout, identified by their file index. */
export class FileTable {
  /** The sum of `getFileWeight` over all files. */
  readonly weightedFileCount: number;
  readonly meanSize: number;
  #entries: FileEntry[] | undefined;
  #nameSearchCount = 0;
  #indexesByNameHash: Map<number, number[]> | undefined;

  constructor(readonly files: FileList, readonly paths: PathTable) {
    const { sizes } = files.columns;
    let [weightedFileCount, size] = [0, 1];
    for (let fileIndex = 0; fileIndex < sizes.length; fileIndex++) {
      const weight = this.getFileWeight(fileIndex);
      weightedFileCount += weight;
      size += weight * sizes[fileIndex];
    }
    this.weightedFileCount = weightedFileCount;
    this.meanSize = size / weightedFileCount;
  }

  /** Creates an object for every file, which a search avoids by calling `getEntry`. */
  get entries(): FileEntry[] {
    return this.#entries ??= this.files.paths.map((_, fileIndex) => new FileEntry(this, fileIndex));
  }

  getEntry(fileIndex: number): FileEntry {
    return this.#entries?.[fileIndex] ?? new FileEntry(this, fileIndex);
  }

  /** Returns a file's weight in corpus statistics, so that thousands of translations do not dominate the IDF of code. */
  getFileWeight(fileIndex: number): number {
    return this.paths.getKind(fileIndex) === "source" ? 1 : 0.1;
  }

  /** Returns the files whose last segment is the lower-case `name`. */
  findByName(name: string): number[] {
    const fileIndexes = ++this.#nameSearchCount <= MAX_NAME_SCANS
      ? this.paths.findByNameHash(computeFnvHash(name))
      : this.#getIndexesByNameHash().get(computeFnvHash(name)) ?? [];
    return fileIndexes.filter((fileIndex) => this.getEntry(fileIndex).segments.at(-1)!.text === name);
  }

  #getIndexesByNameHash(): Map<number, number[]> {
    return this.#indexesByNameHash ??= Map.groupBy(this.files.paths.keys(), (index) => this.paths.getNameHash(index));
  }
}

/** Call this outside a transaction first, so that it can save what it computes for the next process. */
export function getFileTable(index: CheckoutIndex): FileTable {
  return tables.getOrInsertComputed(index.files, (files) => {
    const paths = PathTable.load(index, lastPathTables.get(index.database));
    lastPathTables.set(index.database, paths);
    return new FileTable(files, paths);
  });
}

/** Returns the file's name without test affixes: `cart` for `cart.py`, `test_cart.py` and `cart/tests.py`. */
export function getSubjectName({ segments }: FileEntry): string {
  const removeAffixes = ({ words }: Segment): string => words.filter((word) => !TEST_AFFIX.test(word)).join("");
  return removeAffixes(segments.findLast(removeAffixes) ?? segments[0]);
}
