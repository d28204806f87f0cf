import { IstokError } from "../../base/errors.ts";

export type KeyPath = (string | number)[];

/** Replaces the characters in the range [start, end) with `text`. */
export type Splice = [start: number, end: number, text: string];

const BOM = "\uFEFF";

export function applySplice(source: string, [start, end, text]: Splice): string {
  return source.slice(0, start) + text + source.slice(end);
}

export function getValueAtPath(root: unknown, path: KeyPath): unknown {
  return path.reduce((value, key) => Object(value)[key], root);
}

export function createConfigError(file: string, reason: string): IstokError {
  const hint = "Correct the file, or add the entry by hand as docs/agents.md shows, then repeat `istok setup`.";
  return new IstokError("invalid_argument", `Cannot use ${file}: ${reason}. It was left untouched.`, hint, { file });
}

/**
 * Edits another program's settings file in memory. A parser locates each value and only that range is replaced,
 * because the parsers' serializers also reformat adjacent lines and drop comments.
 */
export abstract class ConfigEditor {
  /** Splices that restore `original` when applied to `text` in order. */
  readonly reversePatch: Splice[] = [];
  protected readonly lineEnding: string;
  #text: string;

  constructor(readonly file: string, readonly original: string | undefined) {
    this.#text = original ?? "";
    this.lineEnding = this.#text.includes("\r\n") ? "\r\n" : "\n";
  }

  get text(): string {
    return this.#text;
  }

  /** The parser input: `text` with a byte order mark replaced by a space, which preserves offsets. */
  protected get source(): string {
    return this.#text.startsWith(BOM) ? ` ${this.#text.slice(1)}` : this.#text;
  }

  /** Returns the value at `path`. Throws if the file is malformed. */
  abstract get(path: KeyPath): unknown;

  /** Sets the value at `path`, creating any missing parent containers. */
  abstract set(path: KeyPath, value: unknown): void;

  abstract remove(path: KeyPath): void;

  protected splice(start: number, end: number, text: string): void {
    const replacement = text.replaceAll("\n", this.lineEnding);
    this.reversePatch.unshift([start, start + replacement.length, this.#text.slice(start, end)]);
    this.#text = applySplice(this.#text, [start, end, replacement]);
  }

  /** Deletes [start, end) and, if the range starts its line, the preceding line break and indentation. */
  protected deleteRange(start: number, end: number): void {
    const before = this.#text.slice(0, start);
    const precedingWhitespace = before.slice(before.trimEnd().length);
    const isAtLineEnd = /^[ \t]*(\r?\n|$)/.test(this.#text.slice(end));
    const removedWhitespace =
      precedingWhitespace.match(isAtLineEnd ? /(\r?\n)?[ \t]*$/ : /(?<!\n[ \t]*)[ \t]*$/)?.[0] ?? "";
    this.splice(start - removedWhitespace.length, end, "");
  }

  protected getIndentation(offset: number): string {
    return this.#text.slice(this.#text.lastIndexOf("\n", offset) + 1, offset).match(/^[ \t]*/)![0];
  }

  protected createSyntaxError(reason: string, offset: number): IstokError {
    return createConfigError(this.file, `${reason} on line ${this.#text.slice(0, offset).split("\n").length}`);
  }
}
