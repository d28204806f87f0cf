import type { Database } from "../../store/database.ts";
import { listDegradedContents } from "./contents.ts";
import type { FileList } from "./file_list.ts";

/** The files of a checkout whose text is indexed but that were not parsed yet when this object was created. */
export class PendingFiles {
  readonly count: number = 0;
  readonly #isPending: Uint8Array;

  constructor(database: Database, readonly files: FileList) {
    const isPending = this.#isPending = new Uint8Array(files.size);
    let count = 0;
    const addFile = (fileIndex: number): void => void (count += isPending[fileIndex] = 1);
    for (const contentId of listDegradedContents(database, "pending")) files.forEachWithContent(contentId, addFile);
    this.count = count;
  }

  has(path: string): boolean {
    return this.count > 0 && this.#isPending[this.files.findIndex(path)] === 1;
  }

  /** Returns the sorted paths of the pending files, or of those among them that have one of `contentIds`. */
  listPaths(contentIds?: Iterable<number>): string[] {
    const fileIndexes = contentIds ? this.files.findIndexesByContent(contentIds) : [...this.files.paths.keys()];
    return fileIndexes.filter((fileIndex) => this.#isPending[fileIndex]).map((fileIndex) =>
      this.files.paths[fileIndex]
    );
  }
}
