import { KIB } from "../../base/limits.ts";
import {
  findCharacterBoundary,
  GAP_MARKER,
  LOG_LIMITS,
  MAX_LINE_ALIGNMENT_BYTES,
  NEWLINE,
  readRange,
} from "./log_format.ts";
import { toPlainText } from "./plain_text.ts";

const BLOCK_BYTES = 64 * KIB;
const decoder = new TextDecoder();

export interface Block {
  /** The position in the file. */
  start: number;
  /** Complete lines, except that a line longer than `BLOCK_BYTES` spans several blocks. */
  bytes: Uint8Array;
}

/** A log as it was when opened, although its writer may append to it or replace it. A missing log is empty. */
export class StoredLog implements Disposable {
  readonly size: number = 0;
  /** The marker's range in the file, and the number of output bytes that it replaces. */
  readonly gap?: { start: number; end: number; omitted: number };
  readonly #file?: Deno.FsFile;

  constructor(path: string) {
    try {
      this.#file = Deno.openSync(path);
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return;
      throw error;
    }
    this.size = this.#file.statSync().size;
    const from = LOG_LIMITS.headBytes - MAX_LINE_ALIGNMENT_BYTES;
    const marker = GAP_MARKER.exec(String.fromCharCode(...this.read(from, from + 2 * MAX_LINE_ALIGNMENT_BYTES)));
    if (!marker) return;
    const start = from + marker.index;
    this.gap = { start, end: start + marker[0].length, omitted: Number(marker[1]) };
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }

  read(start: number, end: number): Uint8Array {
    return this.#file ? readRange(this.#file, start, Math.min(end, this.size)) : new Uint8Array();
  }

  /** Converts an `offset` in the full output to a file position. An omitted offset maps to the marker. */
  toFilePosition(offset: number): number {
    const { gap } = this;
    if (!gap || offset <= gap.start) return Math.min(offset, this.size);
    return offset < gap.start + gap.omitted
      ? gap.start
      : Math.min(offset - gap.start - gap.omitted + gap.end, this.size);
  }

  toOutputOffset(position: number): number {
    const { gap } = this;
    return !gap || position <= gap.start ? position : gap.start + gap.omitted + Math.max(0, position - gap.end);
  }

  *readBlocks(): Generator<Block> {
    for (let start = 0; start < this.size;) {
      const bytes = this.read(start, start + BLOCK_BYTES + 1);
      if (bytes.length === 0) return;
      const length = bytes.length <= BLOCK_BYTES
        ? bytes.length
        : bytes.lastIndexOf(NEWLINE) + 1 || findCharacterBoundary(bytes, BLOCK_BYTES, -1) || BLOCK_BYTES;
      yield { start, bytes: bytes.subarray(0, length) };
      start += length;
    }
  }

  /** The text of each block, without terminal escapes. */
  *readPlainTextBlocks(): Generator<string> {
    for (const { bytes } of this.readBlocks()) yield toPlainText(decoder.decode(bytes));
  }
}
