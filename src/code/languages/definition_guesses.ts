import type { Definition, SymbolKind } from "../parse/outline.ts";
import { type Language, LANGUAGES } from "./catalog.ts";

/** Matches the first line of a definition from its first non-blank character, and captures the name. */
type HeaderPattern = [pattern: RegExp, kind: SymbolKind];

const MODIFIERS = String.raw`(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|` +
  "final|async|unsafe|const|data|open|sealed|partial|override|suspend) ){0,5}";
const KEYWORD_HEADERS: HeaderPattern[] = [
  [
    new RegExp(String.raw`${MODIFIERS}(?:def|fn|fun|func|function\*?) (?:\([^)]{0,200}\) |self\.)?([\w$]+)`, "y"),
    "function",
  ],
  [
    new RegExp(String.raw`${MODIFIERS}(?:class|interface|trait|enum|struct|type|object|record) ([A-Z_]\w*)`, "y"),
    "class",
  ],
  [/(?:public|private|protected|internal) [^=(;]{0,200}?([\w$]+)\(/y, "method"],
  [/export const ([\w$]+)/y, "constant"],
];
const C_MACRO: HeaderPattern = [/#define[ \t]+(\w+)\(/y, "function"];
const C_TYPE: HeaderPattern = [/(?:typedef )?(?:struct|union|enum|class) (\w+)(?: ?[:{]|$)/y, "struct"];
const C_FUNCTION: HeaderPattern = [/(?:[A-Za-z_][^(){};=]{0,200}[ \t*&:])?([A-Za-z_]\w*)\(/y, "function"];
/** A C function's header has at most this many lines before its body. */
const MAX_HEADER_LINES = 12;
/** A line that belongs to a definition although it is not indented further: a brace, a directive or a label. */
const OUTDENTED_LINE = /[{)#]|\w+:\s*$/y;
const CLOSING_LINE = /\}|end\b/y;
const [TAB, SPACE, HASH] = [9, 32, 35];

/**
 * Guesses the definitions in `lines` from their keywords and indentation, about a hundred times as fast as parsing.
 * The guesses stand in for a file's outline in a search, and tell a graph query which files to parse first.
 */
export function estimateDefinitions(language: Language, lines: string[]): Definition[] {
  const isC = LANGUAGES[language].family === "c";
  const definitions: Definition[] = [];
  let parent = -1;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index];
    const indentation = measureIndentation(line);
    if (indentation === line.length || (isC && indentation > 0)) continue;
    const headers = !isC ? KEYWORD_HEADERS : line.charCodeAt(0) === HASH ? [C_MACRO] : [C_TYPE, C_FUNCTION];
    for (const header of headers) {
      const name = matchAt(header[0], line, indentation)?.[1];
      if (!name || (header === C_FUNCTION && !hasBody(lines, index))) continue;
      const lastIndex = header === C_MACRO ? findMacroEnd(lines, index) : findBlockEnd(lines, index, indentation);
      while (parent >= 0 && definitions[parent].lineEnd <= index) parent = definitions[parent].parent;
      const lineEnd = Math.min(lastIndex + 1, definitions[parent]?.lineEnd ?? Infinity);
      parent = definitions.push({ name, kind: header[1], lineStart: index + 1, lineEnd, parent, exported: true }) - 1;
      if (isC) index = lastIndex;
      break;
    }
  }
  return definitions;
}

function matchAt(pattern: RegExp, line: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(line);
}

function measureIndentation(line: string): number {
  let length = 0;
  while (length < line.length && (line.charCodeAt(length) === SPACE || line.charCodeAt(length) === TAB)) length++;
  return length;
}

/** Tells a C function from a prototype or the call of a macro. */
function hasBody(lines: string[], first: number): boolean {
  for (let index = first; index < Math.min(lines.length, first + MAX_HEADER_LINES) && lines[index]; index++) {
    const delimiter = /[;{=]/.exec(lines[index]);
    if (delimiter) return delimiter[0] === "{";
  }
  return false;
}

function findMacroEnd(lines: string[], first: number): number {
  let last = first;
  while (last + 1 < lines.length && lines[last].endsWith("\\")) last++;
  return last;
}

/** Returns the index of the last line of the block whose header, at index `first`, has `indentation`. */
function findBlockEnd(lines: string[], first: number, indentation: number): number {
  let last = first;
  for (let index = first + 1; index < lines.length; index++) {
    const line = lines[index];
    const offset = measureIndentation(line);
    if (offset === line.length) continue;
    if (offset > indentation || line[offset] === "{") last = index;
    else if (matchAt(CLOSING_LINE, line, offset)) return offset === indentation ? index : last;
    else if (!matchAt(OUTDENTED_LINE, line, offset)) break;
  }
  return last;
}
