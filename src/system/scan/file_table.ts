import { findPartitionPoint } from "../../base/binary_search.ts";
import { formatManifestEntry, Manifest } from "./manifest.ts";
import { readFileStats } from "./file_stats.ts";
import type { FileStat } from "./stat_reader.ts";
import { ABSENT } from "./stat_signature.ts";

export interface ScannedFile {
  /** Hash of the content, or of a symlink's target path. */
  readonly hash: string;
  readonly mode: number;
  readonly size: number;
  readonly tracked: boolean;
}

export interface ListedFile {
  readonly path: string;
  readonly tracked: boolean;
}

export interface FileRecord extends ScannedFile, ListedFile, Readonly<FileStat> {}

/** A file whose content may differ from its row, with its current stat. */
export interface ModifiedFile extends ListedFile, FileStat {
  readonly index: number;
}

/** Each row of the numeric columns is the stat signature, the size and the flags. */
const ROW_LENGTH = 3;
const [TRACKED_FLAG, RACY_FLAG] = [1, 2];
/** Above this fraction of changed rows, rebuilding the manifest is faster than searching it for each one. */
const MAX_SPLICED_RATIO = 1 / 20;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Immutable file records sorted by path, stored in columns so that an unchanged table is checked without parsing. */
export class FileTable {
  #manifest: Manifest | undefined;
  #manifestBytes: Uint8Array<ArrayBuffer> | undefined;
  #records: FileRecord[] | undefined;
  #offsets: number[] | undefined;

  /** `manifest` is a Manifest or its UTF-8 text. */
  constructor(manifest: Manifest | Uint8Array<ArrayBuffer>, readonly rows: Float64Array<ArrayBuffer>) {
    if (manifest instanceof Manifest) this.#manifest = manifest;
    else this.#manifestBytes = manifest;
  }

  static fromRecords(records: FileRecord[]): FileTable {
    const rows = new Float64Array(records.length * ROW_LENGTH);
    records.forEach((record, index) => writeRow(rows, index, record));
    const table = new FileTable(
      new Manifest(records.map(({ mode, hash, path }) => `${mode} ${hash} ${path}\0`).join("")),
      rows,
    );
    table.#records = records;
    return table;
  }

  get count(): number {
    return this.rows.length / ROW_LENGTH;
  }

  get manifest(): Manifest {
    return this.#manifest ??= new Manifest(decoder.decode(this.#manifestBytes));
  }

  get manifestBytes(): Uint8Array<ArrayBuffer> {
    return this.#manifestBytes ??= new TextEncoder().encode(this.manifest.text);
  }

  get records(): FileRecord[] {
    return this.#records ??= this.#getOffsets().map((_offset, index) => this.#readRecord(index));
  }

  findRecord(path: string): FileRecord | undefined {
    const offsets = this.#getOffsets();
    const index = findPartitionPoint(offsets, (offset) => this.#readPath(offset) < path);
    return index < offsets.length && this.#readPath(offsets[index]) === path ? this.#readRecord(index) : undefined;
  }

  /** Returns a table of `files`, sorted by path, in which a file that this table lacks is unhashed and racy. */
  withFiles(files: readonly ListedFile[]): FileTable {
    const { records } = this;
    let index = 0;
    const updated = files.map(({ path, tracked }): FileRecord => {
      while (index < records.length && records[index].path !== path && records[index].path < path) index++;
      const record = records.at(index);
      if (record?.path !== path) {
        return { path, tracked, hash: "", mode: 0, size: 0, statSignature: ABSENT, isRacy: true };
      }
      return record.tracked === tracked ? record : { ...record, tracked };
    });
    const isUnchanged = updated.length === records.length &&
      updated.every((record, index) => record === records[index]);
    return isUnchanged ? this : FileTable.fromRecords(updated);
  }

  /** Returns a table with the rows in `updates` replaced. It has the same manifest object if no entry differs. */
  withRecords(updates: ReadonlyMap<number, FileRecord>): FileTable {
    if (updates.size === 0) return this;
    const rows = this.rows.slice();
    for (const [index, record] of updates) writeRow(rows, index, record);
    if (updates.size > this.count * MAX_SPLICED_RATIO) {
      const table = FileTable.fromRecords(this.records.map((record, index) => updates.get(index) ?? record));
      if (table.manifest.text === this.manifest.text) table.#manifest = this.manifest;
      return table;
    }
    const entries = updates.values().map((record) => [record.path, formatManifestEntry(record)] as const);
    const delta = new Map(entries.filter(([path, entry]) => this.manifest.get(path) !== entry));
    const table = new FileTable(this.manifest.apply(delta), rows);
    table.#records = this.#records?.map((record, index) => updates.get(index) ?? record);
    if (delta.size === 0) [table.#manifestBytes, table.#offsets] = [this.#manifestBytes, this.#offsets];
    return table;
  }

  /** Returns the files under `root` that are racy or have another stat signature. */
  findModifiedFiles(root: string): ModifiedFile[] {
    const { rows, count } = this;
    const { signatures, racyFlags } = readFileStats(root, { bytes: this.manifestBytes, count, skippedFieldCount: 2 });
    const indexes: number[] = [];
    for (let index = 0, row = 0; index < count; index++, row += ROW_LENGTH) {
      if (signatures[index] !== rows[row] || rows[row + 2] >= RACY_FLAG) indexes.push(index);
    }
    return indexes.map((index) => {
      const { path, tracked } = this.#records?.[index] ?? this.#readRecord(index);
      return { index, path, tracked, statSignature: signatures[index], isRacy: racyFlags[index] === 1 };
    });
  }

  /** Returns the paths that have the same content in `later`, but were written, replaced or moved in between. */
  listTouchedPaths(later: FileTable): string[] {
    if (later === this) return [];
    if (later.manifest === this.manifest) {
      const paths: string[] = [];
      for (let row = 0; row < this.rows.length; row += ROW_LENGTH) {
        if (this.rows[row] !== later.rows[row]) paths.push(later.#readRecord(row / ROW_LENGTH).path);
      }
      return paths;
    }
    const previousRecords = new Map(this.records.map((record) => [record.path, record]));
    return later.records.filter(({ path, hash, mode, statSignature }) => {
      const previous = previousRecords.get(path);
      return previous?.hash === hash && previous.mode === mode && previous.statSignature !== statSignature;
    }).map(({ path }) => path);
  }

  /** Returns the offset of each record in the manifest's text. */
  #getOffsets(): number[] {
    if (this.#offsets) return this.#offsets;
    const { text } = this.manifest;
    this.#offsets = [];
    for (let offset = 0; offset < text.length; offset = text.indexOf("\0", offset) + 1) this.#offsets.push(offset);
    return this.#offsets;
  }

  #readPath(offset: number): string {
    const { text } = this.manifest;
    const start = text.indexOf(" ", text.indexOf(" ", offset) + 1) + 1;
    return text.slice(start, text.indexOf("\0", start));
  }

  #readRecord(index: number): FileRecord {
    const { rows, manifest: { text } } = this;
    const offset = this.#getOffsets()[index];
    const modeEnd = text.indexOf(" ", offset);
    const flags = rows[index * ROW_LENGTH + 2];
    return {
      path: this.#readPath(offset),
      tracked: !!(flags & TRACKED_FLAG),
      hash: text.slice(modeEnd + 1, text.indexOf(" ", modeEnd + 1)),
      mode: Number(text.slice(offset, modeEnd)),
      size: rows[index * ROW_LENGTH + 1],
      statSignature: rows[index * ROW_LENGTH],
      isRacy: !!(flags & RACY_FLAG),
    };
  }
}

function writeRow(rows: Float64Array, index: number, { statSignature, size, tracked, isRacy }: FileRecord): void {
  rows[index * ROW_LENGTH] = statSignature;
  rows[index * ROW_LENGTH + 1] = size;
  rows[index * ROW_LENGTH + 2] = (tracked ? TRACKED_FLAG : 0) | (isRacy ? RACY_FLAG : 0);
}
