import { ensurePrivateFile, PRIVATE_FILE_OPTIONS } from "../fs/files.ts";
import { FileReplacement, writeAllSync } from "../fs/write.ts";
import {
  dropPartialLine,
  findCharacterBoundary,
  formatGapMarker,
  LOG_LIMITS,
  MAX_LINE_ALIGNMENT_BYTES,
  NEWLINE,
  readRange,
} from "./log_format.ts";

/** Above the size limit, the file is rewritten at this interval; output dropped in between is never written. */
const REWRITE_DELAY_MS = 250;
const encoder = new TextEncoder();

/** Writes a log that other processes can read at any moment, and that never exceeds `LOG_LIMITS.totalBytes`. */
export class LogWriter {
  #file: Deno.FsFile;
  #fileBytes = 0;
  #outputBytes = 0;
  #head?: Uint8Array;
  /** The latest output. When the buffer is full, its second half is moved to the start. */
  #recent = new Uint8Array();
  #recentBytes = 0;
  #rewriteTimer?: ReturnType<typeof setTimeout>;

  constructor(readonly path: string) {
    ensurePrivateFile(path);
    this.#file = Deno.openSync(path, { read: true, write: true, truncate: true });
  }

  write(text: string): void {
    if (this.#recent.length === 0) {
      // Most commands print too little to need the buffer.
      if (this.#outputBytes + text.length < LOG_LIMITS.headBytes) return this.#append(encoder.encode(text));
      this.#recent = new Uint8Array(2 * LOG_LIMITS.tailBytes);
    }
    while (text !== "") {
      const { read, written } = encoder.encodeInto(text, this.#recent.subarray(this.#recentBytes));
      this.#append(this.#recent.subarray(this.#recentBytes, this.#recentBytes += written));
      if (read < text.length) {
        this.#recent.copyWithin(0, this.#recentBytes - LOG_LIMITS.tailBytes, this.#recentBytes);
        this.#recentBytes = LOG_LIMITS.tailBytes;
      }
      text = text.slice(read);
    }
  }

  close(): void {
    clearTimeout(this.#rewriteTimer);
    try {
      if (this.#rewriteTimer !== undefined) this.#rewrite();
    } finally {
      this.#file.close();
    }
  }

  #append(bytes: Uint8Array): void {
    this.#outputBytes += bytes.length;
    if (this.#rewriteTimer !== undefined) return;
    if (this.#fileBytes + bytes.length <= LOG_LIMITS.totalBytes) return this.#writeToFile(bytes);
    this.#rewriteTimer = setTimeout(() => {
      try {
        this.#rewrite();
      } catch { /* The file stays stale; `close` retries and throws the error. */ }
    }, REWRITE_DELAY_MS);
  }

  #writeToFile(bytes: Uint8Array): void {
    writeAllSync(this.#file, bytes);
    this.#fileBytes += bytes.length;
  }

  /** Replaces the file atomically, so that a reader sees either the old or the new version. */
  #rewrite(): void {
    const head = this.#head ??= this.#readHead();
    const tail = dropPartialLine(this.#recent.subarray(this.#recentBytes - LOG_LIMITS.tailBytes, this.#recentBytes));
    const marker = encoder.encode(formatGapMarker(this.#outputBytes - head.length - tail.length));
    using replacement = new FileReplacement(this.path, `${this.path}.next`);
    const previousFile = this.#file;
    this.#file = Deno.openSync(replacement.tempPath, {
      write: true,
      create: true,
      truncate: true,
      ...PRIVATE_FILE_OPTIONS,
    });
    previousFile.close();
    this.#fileBytes = 0;
    for (const part of [head, marker, tail]) this.#writeToFile(part);
    replacement.commit();
    this.#rewriteTimer = undefined;
  }

  #readHead(): Uint8Array {
    const bytes = readRange(this.#file, 0, LOG_LIMITS.headBytes + 1);
    const newline = bytes.lastIndexOf(NEWLINE);
    const isNear = newline >= LOG_LIMITS.headBytes - MAX_LINE_ALIGNMENT_BYTES;
    return bytes.subarray(0, isNear ? newline : findCharacterBoundary(bytes, LOG_LIMITS.headBytes, -1));
  }
}
