import { FITTED_WEIGHTS } from "./fitted_weights.ts";

/**
 * The weights that are not fitted. See docs/retrieval.md for the definition of each signal and how to measure a change.
 *
 * A query term's weight, in a file's text or path, is the exponential of the weighted sum of its traits.
 * A file's score is the weighted sum of its signals, interpreted as log-odds.
 */
export const WEIGHTS = {
  /** Signals that the titles of the training issues seldom test, so that the fit takes these weights as given. */
  fixedSearchSignals: {
    message: 3.5,
    definesMember: 1.8,
    namedFile: 3,
    namedModule: 1.5,
    stackFrame: 2,
    test: -3.2,
    docs: -1.6,
    sample: -0.7,
    foreign: -3,
    data: -1.4,
    requestedKind: 2,
    requestedTest: 3.7,
  },
  /** The same for a claim, and the whole text of the issues. */
  fixedFileSignals: {
    message: 2.3,
    namedModule: 0.4,
    foreign: -2.5,
    exclusiveMatch: 2.5,
    requestedKind: 4.2,
    requestedTest: 4.5,
  },
  /** A passage's relevance to a search, within its file. The top-scoring chunk has a base relevance of 1. */
  passages: {
    outsideDefinitions: 0.8, // a factor: imports repeat every name that a file uses
    definition: 0.6,
    quoted: 0.3,
    stackFrame: 1,
  },
  /** How much code a claim delivers. */
  delivery: {
    maxFunctionBytes: 3000, // a longer function is delivered in chunks
    sizeExponent: 0.9, // a unit's priority is its probability / bytes ** sizeExponent
    minProbability: 0.001, // of a delivered unit
    clearProbability: 0.5, // of a unit that is clearly right
    minProbabilityIfClear: 0.03, // of the units that are delivered with it
    minOutlineProbability: 0.005,
    minLikelyFileRatio: 0.15, // the probability of a likely file, relative to the best
  },
  /** The score of a test as the nearest. All but `text` are shares from 0 to 1 of the likely code, or of the best match. */
  nearestTest: { text: 0.35, sameName: 3, coChange: 3, imports: 1.5, match: 1.5, callsLikelyCode: 1.5 },
  /** Search ranks passages, in files of any kind. */
  search: {
    kindPenaltyOffset: 0.5, // the fraction of the file kind's penalty that is canceled
    passage: 2.8,
    repeat: -1.75, // for each better passage of the same file
  },
} as const;

type Fitted = typeof FITTED_WEIGHTS;
export type Trait = keyof Fitted["termInText"] | keyof Fitted["termInPath"];
export type Signal =
  | keyof typeof WEIGHTS.fixedSearchSignals
  | keyof typeof WEIGHTS.fixedFileSignals
  | keyof Fitted["search"]
  | keyof Fitted["candidates"]
  | keyof Fitted["files"];
export type ChunkSignal = keyof Fitted["chunks"];
export type Signals = Partial<Record<Signal, number>>;

/** Scores files by their text and path alone: the results of a search, and the tests of a claim. */
export const SEARCH_WEIGHTS = { ...FITTED_WEIGHTS.search, ...WEIGHTS.fixedSearchSignals };
/** Chooses the files whose layouts a search reads. Until then, `text` stands in for `passage`. */
export const SEARCH_CANDIDATE_WEIGHTS = { ...SEARCH_WEIGHTS, text: SEARCH_WEIGHTS.text + SEARCH_WEIGHTS.passage };
/** Chooses the files whose layouts a claim reads. */
export const CANDIDATE_WEIGHTS = { ...FITTED_WEIGHTS.candidates, ...WEIGHTS.fixedFileSignals };
/** Orders the files of a claim. */
export const FILE_WEIGHTS = { ...FITTED_WEIGHTS.files, ...WEIGHTS.fixedFileSignals };

export function computeWeightedSum<Name extends string>(
  weights: Partial<Record<Name, number>>,
  values: Partial<Record<Name, number>>,
): number {
  let sum = 0;
  for (const name in values) sum += (weights[name] ?? 0) * values[name]!;
  return sum;
}
