import { findPartitionPoint } from "../../base/binary_search.ts";
import { detectLanguage, type Language } from "../languages/catalog.ts";

/** An unchanged file keeps its object identity from one `FileList` to the next. */
export interface IndexedFile {
  readonly path: string;
  /** Shared by paths with equal content, and never reused for other content within one database. */
  readonly contentId: number;
  /** Undefined if no parser supports the file. */
  readonly language: Language | undefined;
  readonly size: number;
  readonly lines: number;
}

export type FileColumns = Record<"contentIds" | "sizes" | "lineCounts", Uint32Array<ArrayBuffer>>;

/** A binary search costs about as much as adding this many paths to a Map. */
const SEARCH_COST = 5;

/**
 * The indexed files of one state of a checkout, sorted by path. A file's position is its file index. The list is stored
 * in columns, so that a query on a large checkout creates objects only for the files that it returns.
 */
export class FileList {
  static readonly EMPTY = new FileList([], createColumns(0));

  #files: (IndexedFile | undefined)[];
  #indexesByPath: Map<string, number> | undefined;
  #searchCount = 0;
  /** Linked lists of the files with one content. Each link is a file index plus 1, or 0 at the end. */
  #contentLinks: { first: Int32Array; next: Int32Array } | undefined;

  constructor(readonly paths: readonly string[], readonly columns: FileColumns) {
    this.#files = new Array(paths.length);
  }

  get size(): number {
    return this.paths.length;
  }

  has(path: string): boolean {
    return this.findIndex(path) >= 0;
  }

  get(path: string): IndexedFile | undefined {
    const fileIndex = this.findIndex(path);
    return fileIndex < 0 ? undefined : this.getFile(fileIndex);
  }

  keys(): ArrayIterator<string> {
    return this.paths.values();
  }

  values(): IteratorObject<IndexedFile> {
    return this.paths.keys().map((fileIndex) => this.getFile(fileIndex));
  }

  getFile(fileIndex: number): IndexedFile {
    const { contentIds, sizes, lineCounts } = this.columns;
    return this.#files[fileIndex] ??= {
      path: this.paths[fileIndex],
      contentId: contentIds[fileIndex],
      language: detectLanguage(this.paths[fileIndex]),
      size: sizes[fileIndex],
      lines: lineCounts[fileIndex],
    };
  }

  /** Returns the file index of `path`, or -1. */
  findIndex(path: string): number {
    if (!this.#indexesByPath && ++this.#searchCount * SEARCH_COST < this.size) {
      const fileIndex = this.#findPosition(path);
      return this.paths[fileIndex] === path ? fileIndex : -1;
    }
    this.#indexesByPath ??= new Map(this.paths.map((path, fileIndex) => [path, fileIndex]));
    return this.#indexesByPath.get(path) ?? -1;
  }

  /** Calls `visit` with the index of each file that has `contentId`, in ascending order. */
  forEachWithContent(contentId: number, visit: (fileIndex: number) => void): void {
    const { first, next } = this.#contentLinks ??= linkContents(this.columns.contentIds);
    if (contentId >= first.length) return;
    for (let link = first[contentId]; link > 0; link = next[link - 1]) visit(link - 1);
  }

  /** Returns the sorted indexes of the files that have any of the distinct `contentIds`. */
  findIndexesByContent(contentIds: Iterable<number>): number[] {
    const fileIndexes: number[] = [];
    const addFile = (fileIndex: number): void => void fileIndexes.push(fileIndex);
    for (const contentId of contentIds) this.forEachWithContent(contentId, addFile);
    return Array.from(Uint32Array.from(fileIndexes).sort());
  }

  /** Returns a list with the files of `changes`, in which null removes a path. It shares `paths` if they are equal. */
  apply(changes: ReadonlyMap<string, IndexedFile | null>): FileList {
    const columns = createColumns(this.size + changes.size);
    const paths: string[] = [];
    const files: (IndexedFile | undefined)[] = [];
    let copiedCount = 0;
    let hasSamePaths = true;
    const copyUntil = (end: number): void => {
      if (end === copiedCount) return;
      for (const [name, column] of listColumns(columns)) {
        column.set(this.columns[name].subarray(copiedCount, end), paths.length);
      }
      for (; copiedCount < end; copiedCount++) {
        paths.push(this.paths[copiedCount]);
        files.push(this.#files[copiedCount]);
      }
    };
    for (const path of [...changes.keys()].sort()) {
      copyUntil(this.#findPosition(path));
      const [file, isListed] = [changes.get(path), this.paths[copiedCount] === path];
      hasSamePaths &&= isListed === Boolean(file);
      if (isListed) copiedCount++;
      if (!file) continue;
      columns.contentIds[paths.length] = file.contentId;
      columns.sizes[paths.length] = file.size;
      columns.lineCounts[paths.length] = file.lines;
      paths.push(path);
      files.push(file);
    }
    copyUntil(this.size);
    for (const [name, column] of listColumns(columns)) columns[name] = column.subarray(0, paths.length);
    const list = new FileList(hasSamePaths ? this.paths : paths, columns);
    list.#files = files;
    return list;
  }

  #findPosition(path: string): number {
    return findPartitionPoint(this.paths, (other) => other < path);
  }
}

function createColumns(length: number): FileColumns {
  return { contentIds: new Uint32Array(length), sizes: new Uint32Array(length), lineCounts: new Uint32Array(length) };
}

function listColumns(columns: FileColumns): [keyof FileColumns, Uint32Array<ArrayBuffer>][] {
  return Object.entries(columns) as [keyof FileColumns, Uint32Array<ArrayBuffer>][];
}

function linkContents(contentIds: Uint32Array): { first: Int32Array; next: Int32Array } {
  let maxId = 0;
  for (let index = 0; index < contentIds.length; index++) if (contentIds[index] > maxId) maxId = contentIds[index];
  const [first, next] = [new Int32Array(maxId + 1), new Int32Array(contentIds.length)];
  for (let index = contentIds.length - 1; index >= 0; index--) {
    next[index] = first[contentIds[index]];
    first[contentIds[index]] = index + 1;
  }
  return { first, next };
}
