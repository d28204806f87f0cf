import { diffWordsWithSpace } from "diff";
import type { DiffLine } from "../../../../src/text/hunks.ts";
import type { Highlighter } from "../../../components/code/code_block.tsx";
import type { Token } from "../../../components/code/highlight.tsx";
import { type FileModel, getSide } from "./file_model.ts";

/** Longer lines are generated or minified, and get neither highlighting nor word-level changes. */
const MAX_LINE_LENGTH = 1000;
/** If a greater fraction of two lines differs, they are unrelated, and marking their words would be noise. */
const MAX_CHANGED_FRACTION = 0.7;
const MAX_WORD_EDITS = 60;

export interface LineToken extends Token {
  isChanged?: boolean;
}

const highlightCache = new WeakMap<FileModel, Map<DiffLine, Token[]>>();
const wordCache = new WeakMap<DiffLine, LineToken[]>();

/** Splits the text of `line` where its syntax class changes, and where its changed words start and end. */
export function computeLineTokens(file: FileModel, line: DiffLine, highlighter?: Highlighter): LineToken[] {
  if (highlighter && !highlightCache.has(file)) highlightCache.set(file, highlightFile(file, highlighter));
  const tokens = highlightCache.get(file)?.get(line) ?? [{ text: line.text }];
  const counterpart = file.counterparts.get(line);
  if (!counterpart) return tokens;
  if (!wordCache.has(line)) wordCache.set(line, diffWords(line, counterpart));
  return intersectTokens(tokens, wordCache.get(line)!);
}

/** Highlights each side of a section as one text, so that comments and strings can span lines. */
function highlightFile({ sections, patch }: FileModel, highlighter: Highlighter): Map<DiffLine, Token[]> {
  const language = patch.path.split(".").pop()!;
  const tokensByLine = new Map<DiffLine, Token[]>();
  for (const section of sections.filter((section) => Array.isArray(section))) {
    for (const side of ["old", "new"] as const) {
      const lines = section.filter((line) => line[side] && line.text.length <= MAX_LINE_LENGTH);
      if (!lines.some((line) => getSide(line) === side)) continue;
      const tokens = highlighter.highlightLines(lines.map(({ text }) => text), language);
      lines.forEach((line, index) => tokensByLine.set(line, tokens[index]));
    }
  }
  return tokensByLine;
}

function diffWords(line: DiffLine, counterpart: DiffLine): LineToken[] {
  const [before, after] = line.kind === "deleted" ? [line.text, counterpart.text] : [counterpart.text, line.text];
  const parts = Math.max(before.length, after.length) <= MAX_LINE_LENGTH &&
    diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS });
  const commonText = (parts || []).map(({ added, removed, value }) => added || removed ? "" : value.trim()).join("");
  const shorterLength = Math.min(...[before, after].map((text) => text.replace(/\s/g, "").length));
  if (!parts || commonText.length < (1 - MAX_CHANGED_FRACTION) * shorterLength) return [{ text: line.text }];
  return parts.filter(({ added, removed }) => line.kind === "deleted" ? !added : !removed)
    .map(({ value, added, removed }) => ({ text: value, isChanged: added || removed }))
    // A space between two changed words is part of one change.
    .map((word, index, words) => ({
      ...word,
      isChanged: word.isChanged || (word.text === " " && words[index - 1]?.isChanged && words[index + 1]?.isChanged),
    }));
}

/** `tokens` and `words` are two partitions of the same text. */
function intersectTokens(tokens: Token[], words: LineToken[]): LineToken[] {
  const result: LineToken[] = [];
  let [wordIndex, wordOffset] = [0, 0];
  for (const { text, className } of tokens) {
    for (let offset = 0; offset < text.length && wordIndex < words.length;) {
      const { text: word, isChanged } = words[wordIndex];
      const length = Math.min(text.length - offset, word.length - wordOffset);
      result.push({ text: text.slice(offset, offset += length), className, isChanged });
      wordOffset += length;
      if (wordOffset === word.length) [wordIndex, wordOffset] = [wordIndex + 1, 0];
    }
  }
  return result;
}
