// deno-lint-ignore-file no-control-regex
const STYLE_PATTERN = /\x1b\[[\d;]*m/g;
const RESET_PATTERN = /^\x1b\[0*m$/;

const MAX_ROWS = 500_000;
const MAX_ACTIVE_STYLES = 6;
/** A longer line wraps to the next row. */
const MAX_COLUMNS = 4000;
const ROW_PATTERN = new RegExp(`(?:${STYLE_PATTERN.source}|[^]){1,${MAX_COLUMNS}}`, "gu");

interface Row {
  /** Prefixed with the styles that are active at its start, so that it renders on its own. */
  text: string;
  lineNumber: number;
}

/** The rows of a log that arrives in chunks. The server has removed every escape sequence except styles. */
export class LogLines {
  #rows: Row[] = [];
  /** The number of leading rows that belong to lines which have ended. */
  #closedRowCount = 0;
  #closedLineCount = 0;
  #unterminatedText = "";
  #activeStyles: string[] = [];

  get length(): number {
    return this.#rows.length;
  }

  get lineCount(): number {
    return this.#rows.at(-1)?.lineNumber ?? 0;
  }

  /** The number of leading lines discarded to stay within MAX_ROWS. */
  get droppedCount(): number {
    return (this.#rows[0]?.lineNumber ?? 1) - 1;
  }

  /** Appends text. openLine follows it, and is replaced by the next call. */
  append(text: string, openLine: string = ""): void {
    const lines = (this.#unterminatedText + text).split("\n");
    this.#unterminatedText = lines.pop()!;
    this.#rows.length = this.#closedRowCount;
    for (const line of lines) this.#activeStyles = this.#addRows(line, ++this.#closedLineCount);
    this.#rows.splice(0, this.#rows.length - MAX_ROWS);
    this.#closedRowCount = this.#rows.length;
    const lastLine = this.#unterminatedText + openLine;
    if (lastLine.replace(STYLE_PATTERN, "")) this.#addRows(lastLine, this.#closedLineCount + 1);
  }

  getStyledLine(index: number): string {
    return this.#rows[index].text;
  }

  getPlainLine(index: number): string {
    return this.getStyledLine(index).replace(STYLE_PATTERN, "");
  }

  /** Returns undefined for a row that continues a wrapped line. */
  getLineNumber(index: number): number | undefined {
    return this.#isContinuation(index) ? undefined : this.#rows[index].lineNumber;
  }

  /** Returns the indexes of the rows in which an occurrence of text starts, ignoring case. */
  findLines(text: string): number[] {
    if (!text) return [];
    const pattern = createSearchPattern(text);
    return this.#rows.keys().filter((index) =>
      (this.getPlainLine(index) + this.#getOverlap(index, 1, text)).search(pattern) >= 0
    ).toArray();
  }

  /** Returns the start and end offsets of each occurrence of text in a row. One that crosses rows exceeds the row. */
  findMatchBoundaries(index: number, text: string): number[] {
    if (!text) return [];
    const before = this.#getOverlap(index, -1, text);
    const matches = (before + this.getPlainLine(index) + this.#getOverlap(index, 1, text)).matchAll(
      createSearchPattern(text),
    );
    return [...matches].flatMap(({ index, 0: match }) => [index - before.length, index - before.length + match.length]);
  }

  /** Returns the part of the same line's adjacent row into which an occurrence of text can extend. */
  #getOverlap(index: number, direction: 1 | -1, text: string): string {
    if (!this.#isContinuation(Math.max(index, index + direction))) return "";
    const adjacentRow = this.getPlainLine(index + direction);
    const length = text.length - 1;
    return direction > 0 ? adjacentRow.slice(0, length) : adjacentRow.slice(Math.max(0, adjacentRow.length - length));
  }

  #isContinuation(index: number): boolean {
    return index > 0 && this.#rows[index]?.lineNumber === this.#rows[index - 1].lineNumber;
  }

  /** Returns the styles that are active after line. */
  #addRows(line: string, lineNumber: number): string[] {
    let styles = this.#activeStyles;
    for (const text of line.length > MAX_COLUMNS ? line.match(ROW_PATTERN)! : [line]) {
      this.#rows.push({ text: styles.join("") + text, lineNumber });
      for (const [style] of text.matchAll(STYLE_PATTERN)) {
        styles = RESET_PATTERN.test(style) ? [] : [...styles, style].slice(-MAX_ACTIVE_STYLES);
      }
    }
    return styles;
  }
}

function createSearchPattern(text: string): RegExp {
  return new RegExp(text.replace(/[^\w\s]/g, "\\$&"), "gi");
}
