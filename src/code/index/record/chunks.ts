import type { Definition } from "../../parse/outline.ts";

/** A range of lines on one subject. It ends where the next chunk starts. */
export interface Chunk {
  lineStart: number;
  /** The qualified name of the enclosing definition, such as `Pool.close`, or "" if there is none. */
  symbol: string;
}

const MAX_CHUNK_LINES = 50;
const COMMENT_OR_DECORATOR = /^\s*(\/\/|\/\*|\*|#|@|--|\[)/;

/** Splits `lines` at headings or `definitions` (with their leading comments), and long ranges at blank lines. */
export function splitIntoChunks(lines: string[], definitions: Definition[]): Chunk[] {
  const children = Map.groupBy(definitions.keys(), (index) => definitions[index].parent);
  const chunks: Chunk[] = [];

  function addLineRange(first: number, last: number, symbol: string): void {
    while (first <= last && isBlankLine(lines[first - 1])) first++;
    while (first <= last) {
      chunks.push({ lineStart: first, symbol });
      first = last - first < MAX_CHUNK_LINES ? last + 1 : findNextBreak(lines, first);
    }
  }

  function addScope(scope: number, first: number, last: number, symbol: string, name: string): void {
    let next = first;
    for (const index of children.get(scope) ?? []) {
      const { lineStart, lineEnd, kind } = definitions[index];
      if (lineStart < next || lineEnd > last || kind === "field" || (scope >= 0 && lineStart === lineEnd)) continue;
      let start = lineStart;
      while (start > next && COMMENT_OR_DECORATOR.test(lines[start - 2])) start--;
      addLineRange(next, start - 1, symbol);
      const definitionName = definitions[index].name;
      const qualified = name ? `${name}.${definitionName}` : definitionName;
      const isSmallFunction = (kind === "function" || kind === "method") && lineEnd - start < MAX_CHUNK_LINES;
      if (isSmallFunction) addLineRange(start, lineEnd, qualified);
      else addScope(index, start, lineEnd, qualified, definitionName);
      next = lineEnd + 1;
    }
    addLineRange(next, last, symbol);
  }

  const sections = definitions.length > 0 ? [1] : findSectionStarts(lines);
  sections.forEach((first, index) => addScope(-1, first, (sections[index + 1] ?? lines.length + 1) - 1, "", ""));
  return chunks;
}

/** Returns line 1 and the line number of each Markdown heading between two empty lines. */
function findSectionStarts(lines: string[]): number[] {
  const starts = [1];
  for (let index = 1; index < lines.length; index++) {
    if (lines[index - 1] === "" && lines[index + 1] === "" && /^#{1,3} /.test(lines[index])) starts.push(index + 1);
  }
  return starts;
}

/** Returns the line after the last blank line in the second half of a full chunk, or else after the full chunk. */
function findNextBreak(lines: string[], first: number): number {
  for (let line = first + MAX_CHUNK_LINES - 1; line > first + MAX_CHUNK_LINES / 2; line--) {
    if (isBlankLine(lines[line - 1])) return line + 1;
  }
  return first + MAX_CHUNK_LINES;
}

/** Whether `line` has only whitespace, closing brackets and separators. */
function isBlankLine(line: string): boolean {
  return /^[\s)\]};,]*$/.test(line);
}
