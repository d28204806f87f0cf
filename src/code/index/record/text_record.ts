import { registerIdleCleanup } from "../../../base/idle.ts";
import type { Definition, Outline } from "../../parse/outline.ts";
import { splitIntoChunks } from "./chunks.ts";
import { FREQUENCIES, toDefinitionTerm } from "./terms.ts";
import { type TextTerms, Vocabulary } from "./vocabulary.ts";

/** Fractions of a file's lines, from 0 to 1. Tasks change logic more often than declarations and comments. */
interface LineShares {
  logicShare: number;
  commentShare: number;
}

const COMMENT = /^\s*(\/\/|\/?\*|#)/;
const [SPACE, DIGIT_ZERO, MAX_ASCII] = [32, 48, 127];
const DOCSTRING = '"""';

/** The positions of a file's terms, so that ranking can score its lines without reading the file. */
export interface Layout extends Structure {
  /** The code of every term in order, with `LINE_BREAK` between lines. */
  termSequence: Uint16Array;
}

/** The part of a layout that depends on the file's definitions. */
interface Structure extends LineShares {
  chunkStarts: Uint32Array;
  /** The symbol of each chunk, separated by newlines. */
  chunkSymbols: string;
  symbolCount: number;
}

export interface StructureRecord extends Structure {
  /** The distinct results of `toDefinitionTerm`, separated by spaces. */
  definitionTerms: string;
}

/** The data that the search index stores for one file content. */
export interface TextRecord extends Layout, StructureRecord {
  /** For each of `FREQUENCIES`, distinct terms separated by spaces. */
  columns: string[];
}

const MAX_VOCABULARY_SIZE = 60_000;

/** The column of each frequency up to the last bucket. */
const COLUMN_BY_FREQUENCY = Uint8Array.from(
  { length: FREQUENCIES.at(-1)! + 1 },
  (_, frequency) => FREQUENCIES.findLastIndex((bucket) => bucket <= frequency),
);

let vocabulary = new Vocabulary();
registerIdleCleanup(() => void (vocabulary = new Vocabulary()));

/** A file's outline, or a function that guesses its definitions. */
type DefinitionSource = Outline | ((lines: string[]) => Definition[]) | undefined;

export function buildTextRecord(text: string, source: DefinitionSource): TextRecord {
  if (vocabulary.size > MAX_VOCABULARY_SIZE) vocabulary.clear();
  const textTerms = vocabulary.read(text);
  return {
    columns: buildFrequencyColumns(textTerms),
    termSequence: textTerms.codes.slice(),
    ...buildStructureRecord(text, source),
  };
}

export function buildStructureRecord(text: string, source: DefinitionSource): StructureRecord {
  const lines = text.split("\n");
  const definitions = typeof source === "function" ? source(lines) : source?.definitions ?? [];
  const chunks = splitIntoChunks(lines, definitions);
  return {
    definitionTerms: [...new Set(definitions.map(({ name }) => name))].map(toDefinitionTerm).join(" "),
    chunkStarts: new Uint32Array(chunks.map((chunk) => chunk.lineStart)),
    chunkSymbols: chunks.map((chunk) => chunk.symbol).join("\n"),
    symbolCount: definitions.length,
    ...computeLineShares(lines, definitions, text.includes(DOCSTRING)),
  };
}

function buildFrequencyColumns({ termIds, counts }: TextTerms): string[] {
  const columns: string[][] = FREQUENCIES.map(() => []);
  for (let index = 0; index < termIds.length; index++) {
    const column = COLUMN_BY_FREQUENCY[Math.min(counts[index], COLUMN_BY_FREQUENCY.length - 1)];
    columns[column].push(vocabulary.terms[termIds[index]]);
  }
  return columns.map((terms) => terms.join(" "));
}

function computeLineShares(lines: string[], definitions: Definition[], hasDocstrings: boolean): LineShares {
  const inFunction = new Uint8Array(lines.length);
  for (const { kind, lineStart, lineEnd } of definitions) {
    if (kind === "function" || kind === "method") inFunction.fill(1, lineStart - 1, lineEnd);
  }
  let [logicLines, commentLines] = [0, 0];
  const isComment = hasDocstrings ? findCommentLines(lines) : lines.map(isCommentLine);
  for (let index = 0; index < lines.length; index++) {
    if (isComment[index]) commentLines++;
    else logicLines += inFunction[index];
  }
  return { logicShare: logicLines / lines.length, commentShare: commentLines / lines.length };
}

/** Most lines are rejected by their first non-blank character, which is faster than calling a regular expression. */
function isCommentLine(line: string): boolean {
  let code = NaN;
  for (let offset = 0; offset < line.length && (code = line.charCodeAt(offset)) <= SPACE;) offset++;
  return (code < DIGIT_ZERO || code > MAX_ASCII) && COMMENT.test(line);
}

/** Returns, for each of `lines`, whether it is a comment or part of a docstring. */
export function findCommentLines(lines: string[]): boolean[] {
  let inDocstring = false;
  return lines.map((line) => {
    const delimiterIndex = line.indexOf(DOCSTRING);
    const isComment = inDocstring || delimiterIndex >= 0 || isCommentLine(line);
    if (delimiterIndex >= 0 && delimiterIndex === line.lastIndexOf(DOCSTRING)) inDocstring = !inDocstring;
    return isComment;
  });
}
