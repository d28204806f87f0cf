import { computeMax, sumBy } from "../scoring/math.ts";
import type { QueryMatches } from "./candidate_set.ts";
import type { Segment } from "./file_table.ts";
import type { FoundTerm } from "./lookup.ts";
import type { RankedFile } from "./rank.ts";

const MIN_PART_LENGTH = 3;

/** Path names are often abbreviated (`auth`) or concatenated (`hitdetect`), so that no full term matches them. */
export function addNameSignals(files: RankedFile[], { terms }: QueryMatches): void {
  const queryTerms = terms.filter(({ word, traits }) => word.length >= MIN_PART_LENGTH && !traits.joined);
  const scoreCache = new Map<string, number>();
  const scorePartialMatch = (segment: Segment): number =>
    scoreCache.getOrInsertComputed(
      segment.text,
      () => sumBy(queryTerms, (term) => term.pathWeight * computeOverlap(segment, term)),
    );
  for (const { entry, signals } of files) signals.partialPath = sumBy(entry.segments, scorePartialMatch);
}

/** Returns the fraction (0 to 1) of a segment word that the term covers, or vice versa. */
function computeOverlap({ words, terms }: Segment, { word, text }: FoundTerm): number {
  if (terms.includes(text)) return 0;
  const root = word.startsWith(text) ? text : text.slice(0, -1);
  return computeMax(words.map((name) => {
    if (Math.min(name.length, root.length) < MIN_PART_LENGTH) return 0;
    if (root.length > MIN_PART_LENGTH ? name.includes(root) : name.startsWith(root)) {
      return Math.min(1, word.length / name.length);
    }
    return word.startsWith(name) || (name.length > MIN_PART_LENGTH && word.endsWith(name))
      ? name.length / word.length
      : 0;
  }));
}
