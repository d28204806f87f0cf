import { TERM_SIGNALS, type TermSignal } from "../../src/code/ranking/files/candidate_set.ts";
import { sumBy } from "../../src/code/ranking/scoring/math.ts";
import { computeWeightedSum } from "../../src/code/ranking/scoring/weights.ts";
import type { Alternative, Example } from "./examples.ts";
import { fitWeights, type ModelOptions, type Weights } from "./model.ts";

export type TermWeights = Record<"termInText" | "termInPath", Weights>;

const KINDS = { textWeight: "termInText", pathWeight: "termInPath" } as const;
const ITERATIONS = 8;
/** The linear model holds only near the current weights. */
const MAX_STEP = 0.5;

/**
 * Fits the weights of the query terms' traits, starting from `initial`. A file's score is a weighted sum of the
 * signals of `options` and of TERM_SIGNALS, which are not linear in the traits' weights. So each iteration fits a
 * linear model in which the derivative of the score by each trait's weight is a signal (the Gauss-Newton method).
 */
export function fitTermWeights(examples: Example[], initial: TermWeights, options: ModelOptions): TermWeights {
  const termWeights = structuredClone(initial);
  let weights: Weights = { ...options.initialWeights };
  for (const signal of Object.keys(TERM_SIGNALS)) weights[signal] = 1;
  for (const [kind, traits] of Object.entries(termWeights)) {
    for (const [trait, weight] of Object.entries(traits)) weights[`${kind}.${trait}`] = weight;
  }
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const lists = examples.map((example) => linearizeScores(example, termWeights, weights));
    weights = fitWeights(lists, {
      ...options,
      initialWeights: weights,
      fixedWeights: { ...options.fixedWeights, offset: 1 },
    });
    for (const [kind, traits] of Object.entries(termWeights)) {
      for (const [trait, weight] of Object.entries(traits)) {
        const name = `${kind}.${trait}`;
        traits[trait] = weights[name] = Math.max(weight - MAX_STEP, Math.min(weight + MAX_STEP, weights[name]));
      }
    }
  }
  return termWeights;
}

/** Returns the files of `example` with TERM_SIGNALS at `termWeights`, and the derivatives of their weighted sum. */
function linearizeScores({ files, terms }: Example, termWeights: TermWeights, weights: Weights): Alternative[] {
  const alternatives = files.map(({ signals, label }) => ({ signals: { ...signals, offset: 0 } as Weights, label }));
  for (const [signal, weightName] of Object.entries(TERM_SIGNALS)) {
    const kind = KINDS[weightName];
    const odds = terms.map((traits) => Math.exp(computeWeightedSum(termWeights[kind], traits)));
    const norm = Math.hypot(...odds);
    const shares = odds.map((value) => value / norm);
    const matchLists = files.map(({ termMatches }) => termMatches[signal as TermSignal] ?? []);
    const addSums = (factors: number[], add: (signals: Weights, sum: number) => void): void =>
      matchLists.forEach((matches, file) =>
        add(alternatives[file].signals, sumBy(matches, ([term, value]) => factors[term] * value))
      );
    addSums(shares, (signals, sum) => signals[signal] = sum);
    for (const [trait, weight] of Object.entries(termWeights[kind])) {
      // The L2 normalization cancels a change that is equal for all terms.
      const mean = sumBy(terms.entries(), ([term, traits]) => shares[term] ** 2 * (traits[trait] ?? 0));
      const slopes = terms.map((traits, term) => weights[signal] * shares[term] * ((traits[trait] ?? 0) - mean));
      const name = `${kind}.${trait}`;
      addSums(slopes, (signals, derivative) => {
        signals[name] = (signals[name] ?? 0) + derivative;
        signals.offset -= weight * derivative;
      });
    }
  }
  return alternatives;
}
