import { getByteLength } from "../../../text/format.ts";
import type { Passage } from "./passages.ts";

export interface Excerpt {
  lineStart: number;
  lines: string[];
}

/** The weight of context lines after a match, relative to those before it. */
const CONTEXT_BELOW = 2;
const MAX_LINE_LENGTH = 400;

/** Returns the best-matching lines of `passage` that fit in `maxBytes`, or undefined if the anchor line does not. */
export function selectExcerpt(
  passage: Passage,
  fileLines: string[],
  maxBytes: number,
  words: string[],
): Excerpt | undefined {
  const { lineStart, lineEnd, focus, definition, file } = passage;
  const lines = fileLines.slice(lineStart - 1, lineEnd).map((line) => truncateLine(line, words));
  const sizes = lines.map((line, index) => computeLineBytes(line, lineStart + index));
  const lineWeights = lines.map((_, index) => file.termPositions.lineScores[lineStart + index] ** 2);
  const target = focus ?? definition;
  const anchor = target ? target.line - lineStart : lineWeights.indexOf(Math.max(...lineWeights));
  if (!(sizes[anchor] <= maxBytes)) return undefined;

  // Extend in the direction of higher gain: matching lines weighted by proximity, plus context for the anchor.
  const computeGain = (from: number, step: number): number => {
    let sum = (lineWeights[anchor] + Number.EPSILON) * (step > 0 ? CONTEXT_BELOW : 1) / Math.abs(from - anchor);
    for (let index = from, distance = 1; index >= 0 && index < lines.length; index += step) {
      sum += lineWeights[index] / distance++;
    }
    return sum;
  };
  let [first, last, remainingBytes] = [anchor, anchor, maxBytes - sizes[anchor]];
  for (;;) {
    const [canExtendUp, canExtendDown] = [sizes[first - 1] <= remainingBytes, sizes[last + 1] <= remainingBytes];
    if (canExtendDown && (!canExtendUp || computeGain(last + 1, 1) >= computeGain(first - 1, -1))) {
      remainingBytes -= sizes[++last];
    } else if (canExtendUp) remainingBytes -= sizes[--first];
    else break;
  }
  while (first < last && !lines[first].trim()) first++;
  while (last > first && !lines[last].trim()) last--;
  return { lineStart: lineStart + first, lines: lines.slice(first, last + 1) };
}

/** Returns the size of `line` in a rendered snippet: its number, a tab, its text and a line break. */
export function computeLineBytes(line: string, lineNumber: number): number {
  return String(lineNumber).length + getByteLength(line) + 2;
}

/** Truncates `line` to `MAX_LINE_LENGTH` around the first of `words` that it contains. */
export function truncateLine(line: string, words: string[]): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const lowerCaseLine = line.toLowerCase();
  const matchIndex = words.values().map((word) => lowerCaseLine.indexOf(word)).find((index) => index >= 0) ?? 0;
  const start = Math.max(0, Math.min(matchIndex - MAX_LINE_LENGTH / 4, line.length - MAX_LINE_LENGTH));
  const end = start + MAX_LINE_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}
