import { hashTerm } from "../../index/record/terms.ts";
import { computeTermCodes } from "../query/query.ts";
import { computeMax, sumBy } from "../scoring/math.ts";
import type { QueryMatches } from "./candidate_set.ts";
import type { FoundTerm } from "./lookup.ts";
import type { RankedFile } from "./rank.ts";
import { normalizeSignals } from "./text_signals.ts";

/** Splitting a name is slow, so only chunks above this fraction of the file's top chunk score are considered. */
const MIN_RELATIVE_SCORE = 0.5;
const MAX_CACHED_NAMES = 50_000;

const nameCodeCache = new Map<string, number[]>();

/** A query often describes a function by words of its path, class and name: "the key of the cache" for `Cache.key`. */
export function addSymbolSignals(files: RankedFile[], { terms, query }: QueryMatches): void {
  const members = query.spellings.filter((spelling) => spelling.includes("."));
  const weightsByCode = new Map(terms.map(({ code, textWeight }) => [code, textWeight ** 2]));
  for (const { entry, layout, termPositions, signals } of files) {
    const symbols = layout.chunkSymbols.split("\n");
    const pathCodes = entry.segments.flatMap(({ terms }) => terms).map(hashTerm);
    const computeCoverage = (symbol: string): number =>
      sumBy(
        new Set([...pathCodes, ...symbol.split(".").flatMap(getNameCodes)]),
        (code) => weightsByCode.get(code) ?? 0,
      );
    const minScore = MIN_RELATIVE_SCORE * computeMax(termPositions.chunkScores);
    const matchingSymbols = new Set(symbols.filter((_, chunk) => termPositions.chunkScores[chunk] > minScore));
    signals.nameCoverage = computeMax(["", ...matchingSymbols].map(computeCoverage));
    signals.definesMember = Number(members.some((member) => symbols.includes(member)));
  }
  normalizeSignals(files, ["nameCoverage"], files);
}

/** The scorer returns 0 to 1: the title weight that a symbol's unqualified name matches, times its matched fraction. */
export function createTitleScorer(terms: FoundTerm[]): (symbol: string) => number {
  const inTitle = terms.filter(({ traits }) => traits.inTitle);
  const norm = Math.hypot(...inTitle.map(({ textWeight }) => textWeight));
  const weights = new Map(inTitle.map(({ code, textWeight }) => [code, textWeight / norm]));
  return (symbol) => {
    const parts = getPartCodes(symbol.slice(symbol.lastIndexOf(".") + 1));
    const shared = parts.filter((code) => weights.has(code));
    return shared.length && Math.min(1, sumBy(shared, (code) => weights.get(code)!) * shared.length / parts.length);
  };
}

/** Returns the distinct unqualified names of the definitions that enclose the chunks of `file`. */
export function listSymbolNames({ layout }: RankedFile): string[] {
  return [...new Set(layout.chunkSymbols.match(/[^.\n]+/g))];
}

/** Returns the term codes of the words of the identifier `name`. */
export function getPartCodes(name: string): number[] {
  const codes = getNameCodes(name);
  return codes.length > 1 ? codes.slice(1) : codes;
}

/** Returns the term code of the identifier `name`, and then those of its words if it has several. */
function getNameCodes(name: string): number[] {
  if (nameCodeCache.size > MAX_CACHED_NAMES) nameCodeCache.clear();
  return nameCodeCache.getOrInsertComputed(name, computeTermCodes);
}
