import { distance } from "fastest-levenshtein";

const MAX_WORD_LENGTH = 64;

/** Returns ` Did you mean X?` for the candidate closest to `input`, or "" if none is close enough. */
export function formatSuggestion(input: string, candidates: readonly string[]): string {
  const word = input.slice(0, MAX_WORD_LENGTH).toLowerCase();
  const computeDistance = (candidate: string): number =>
    word.length > 2 && candidate.startsWith(word) ? 1.5 : distance(word, candidate.toLowerCase());
  const [closest] = candidates.toSorted((a, b) => computeDistance(a) - computeDistance(b));
  return closest !== undefined && computeDistance(closest) <= Math.min(2, word.length / 2)
    ? ` Did you mean ${closest}?`
    : "";
}
