import type { CheckoutIndex } from "../../index/location.ts";
import { findCommentLines } from "../../index/record/text_record.ts";
import type { QueryMatches } from "../files/candidate_set.ts";
import { forEachTermInCode } from "../files/code_terms.ts";
import type { RankedFile } from "../files/rank.ts";
import { loadSource } from "../files/source.ts";
import { normalizeSignals } from "../files/text_signals.ts";
import { saturateFrequency, sumBy } from "../scoring/math.ts";

const MAX_WORDS = 32;
/** Further occurrences have a negligible effect on the score. */
const MAX_OCCURRENCES = 30;
const GENERATED_NOTICE = /\b(auto-?)?generated\b|do not edit/i;
const NOTICE_CHARACTERS = 400;

/**
 * Reads `files`. The index stores stems without case or punctuation, and does not tell code from comments, but a task
 * often has words and code exactly as the file spells them.
 */
export function addSourceSignals(index: CheckoutIndex, files: RankedFile[], queryMatches: QueryMatches): void {
  const { terms, query, table } = queryMatches;
  const words = [...terms.entries()].filter(([, { traits }]) => !traits.joined).slice(0, MAX_WORDS);
  for (const file of files) {
    const { text, lines } = loadSource(index, file.entry.file);
    const lowerCaseText = text.toLowerCase();
    const length = file.entry.file.size / table.meanSize;
    file.signals.exactWords = sumBy(
      words.filter(([term]) => file.termPositions.frequencies[term] > 0),
      ([, { word, textWeight }]) =>
        textWeight * saturateFrequency(countOccurrences(word, text, lowerCaseText), 3, length),
    );
    const frequencies = new Uint32Array(terms.length);
    forEachTermInCode(file, terms, findCommentLines(lines), (term) => frequencies[term]++);
    file.signals.codeText = sumBy(
      terms.entries(),
      ([term, { textWeight }]) => textWeight * saturateFrequency(frequencies[term], 2, length),
    );
    file.signals.generated = Number(GENERATED_NOTICE.test(text.slice(0, NOTICE_CHARACTERS)));
    file.spellings = query.spellings.filter((spelling) => text.includes(spelling));
  }
  normalizeSignals(files, ["exactWords", "codeText"], files);

  const occurrences = Map.groupBy(files.flatMap(({ spellings }) => spellings), String);
  const getInverseFrequency = (spelling: string): number => 1 / occurrences.get(spelling)!.length;
  for (const { signals, spellings } of files) {
    signals.exactCode = Math.log(1 + 2 * sumBy(spellings, getInverseFrequency));
    spellings.sort((a, b) => getInverseFrequency(b) - getInverseFrequency(a));
  }
}

/** Counts the occurrences of `word`, alone or as a part of an identifier. */
function countOccurrences(word: string, text: string, lowerCaseText: string): number {
  let count = 0;
  for (
    let offset = lowerCaseText.indexOf(word);
    offset >= 0 && count < MAX_OCCURRENCES;
    offset = lowerCaseText.indexOf(word, offset + word.length)
  ) {
    if (
      !(isLowerCaseLetter(text[offset - 1]) && isLowerCaseLetter(text[offset])) &&
      !isLowerCaseLetter(text[offset + word.length])
    ) count++;
  }
  return count;
}

function isLowerCaseLetter(character: string = ""): boolean {
  return character >= "a" && character <= "z";
}
