/** A case-folded word without accents, and its parts as delimited by capitals and underscores. */
export interface Word {
  full: string;
  /** Empty unless the word has at least two parts. */
  parts: string[];
}

/** A character run that may contain words. It accepts all non-ASCII characters, as Unicode classes match slowly. */
export const WORD_RUN = /[\w\x80-\uffff]+/g;

/** Longer words are hashes or encoded data, for which a prefix is enough to match. */
export const MAX_WORD_LENGTH = 64;
const PLAIN_WORD = /^[a-z\d]+$/;
const ASCII_RUN = /^\w+$/;
const ASCII_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g;

/**
 * Splits one match of `WORD_RUN` into words. Scripts written without spaces yield character bigrams;
 * `includeUnigrams` adds each single character, so that a one-character query matches.
 */
export function splitWords(run: string, includeUnigrams: boolean): Word[] {
  if (PLAIN_WORD.test(run)) return [{ full: run.slice(0, MAX_WORD_LENGTH), parts: [] }];
  if (ASCII_RUN.test(run)) return joinWordParts((run.match(ASCII_PART) ?? []).map((part) => part.toLowerCase()));
  const { segment, part } = unicodePatterns ??= compileUnicodePatterns();
  const words: Word[] = [];
  for (const [text, unspaced] of run.normalize("NFKC").matchAll(segment)) {
    if (unspaced) addBigrams([...unspaced], includeUnigrams, words);
    else words.push(...joinWordParts((text.match(part) ?? []).map(foldText)));
  }
  return words;
}

function joinWordParts(parts: string[]): Word[] {
  const full = parts.join("").slice(0, MAX_WORD_LENGTH);
  if (!full) return [];
  return [{ full, parts: parts.length > 1 ? parts.filter(Boolean).map((part) => part.slice(0, MAX_WORD_LENGTH)) : [] }];
}

function addBigrams(characters: string[], includeUnigrams: boolean, words: Word[]): void {
  characters.forEach((character, index) => {
    if (includeUnigrams || characters.length === 1) words.push({ full: character, parts: [] });
    if (index + 1 < characters.length) words.push({ full: character + characters[index + 1], parts: [] });
  });
}

/** The round trip through uppercase maps `ß` to `ss`, and both lowercase sigmas to the same form. */
function foldText(text: string): string {
  return text.toLowerCase().toUpperCase().toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");
}

let unicodePatterns: { segment: RegExp; part: RegExp } | undefined;

/** Called lazily, which saves commands on ASCII text a few milliseconds. */
function compileUnicodePatterns(): { segment: RegExp; part: RegExp } {
  const letter = String.raw`[\p{L}\p{M}\p{N}_]`;
  const scripts = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
  const unspaced = `[[${scripts.map((script) => String.raw`\p{sc=${script}}`).join("")}ー]&&${letter}]`;
  const lowercase = String.raw`[\p{Ll}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
  return {
    segment: new RegExp(`(${unspaced}+)|[${letter}--${unspaced}]+`, "gv"),
    part: new RegExp(
      String.raw`\p{Lu}{2,}s(?!${lowercase})|\p{Lu}+(?!${lowercase})\p{N}*|\p{Lu}?${lowercase}+\p{N}*|\p{N}+`,
      "gv",
    ),
  };
}
