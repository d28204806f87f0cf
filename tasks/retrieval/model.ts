import { computeSoftmax, sumBy } from "../../src/code/ranking/scoring/math.ts";
import { computeWeightedSum } from "../../src/code/ranking/scoring/weights.ts";
import type { Alternative } from "./examples.ts";

export type Weights = Record<string, number>;

export interface ModelOptions {
  /** The signals to fit, with the weights to start from. The result does not depend on those weights. */
  initialWeights: Weights;
  /** Weights of other signals, which are taken as given. */
  fixedWeights?: Weights;
  /** The coefficient of the L2 penalty. */
  regularization: number;
}

interface Choice {
  rows: Float64Array[];
  offsets: number[];
  labels: number[];
}

const MAX_ITERATIONS = 50;
const TOLERANCE = 1e-3;
const MIN_STEP_SIZE = 1e-6;
/** Less probable alternatives are left out of the Hessian, which affects only the speed of convergence. */
const MIN_HESSIAN_PROBABILITY = 1e-3;

/**
 * Fits a conditional logit model by Newton's method: in each list, an alternative's probability is the softmax of its
 * weighted signals, and the weights maximize the likelihood of the labels.
 */
export function fitWeights(lists: Alternative[][], options: ModelOptions): Weights {
  const { initialWeights, fixedWeights = {}, regularization } = options;
  const names = Object.keys(initialWeights);
  const choices = lists.map((list): Choice => ({
    rows: list.map(({ signals }) => new Float64Array(names.map((name) => signals[name] ?? 0))),
    offsets: list.map(({ signals }) => computeWeightedSum(fixedWeights, signals)),
    labels: list.map(({ label }) => label),
  }));
  let weights = new Float64Array(Object.values(initialWeights));
  let loss = computeLoss(choices, weights, regularization);
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const direction = computeNewtonStep(choices, weights, regularization);
    const previousLoss = loss;
    for (let stepSize = 1; stepSize > MIN_STEP_SIZE && loss === previousLoss; stepSize /= 2) {
      const nextWeights = weights.map((weight, index) => weight - stepSize * direction[index]);
      const nextLoss = computeLoss(choices, nextWeights, regularization);
      if (nextLoss < loss) [weights, loss] = [nextWeights, nextLoss];
    }
    if (previousLoss - loss < TOLERANCE) break;
  }
  return Object.fromEntries(names.map((name, index) => [name, weights[index]]));
}

function computeProbabilities({ rows, offsets }: Choice, weights: Float64Array): number[] {
  return computeSoftmax(rows.map((row, index) => offsets[index] + computeDotProduct(row, weights)));
}

function computeLoss(choices: Choice[], weights: Float64Array, regularization: number): number {
  const logLikelihood = sumBy(choices, (choice) =>
    sumBy(
      computeProbabilities(choice, weights).entries(),
      ([index, probability]) => choice.labels[index] && choice.labels[index] * Math.log(probability),
    ));
  return regularization / 2 * computeDotProduct(weights, weights) - logLikelihood;
}

function computeNewtonStep(choices: Choice[], weights: Float64Array, regularization: number): Float64Array {
  const gradient = weights.map((weight) => regularization * weight);
  const hessian = [...weights.keys()].map((row) => weights.map((_, column) => row === column ? regularization : 0));
  for (const choice of choices) {
    const probabilities = computeProbabilities(choice, weights);
    const totalLabel = sumBy(choice.labels, Number);
    const mean = new Float64Array(weights.length);
    choice.rows.forEach((row, index) => addScaled(mean, row, probabilities[index]));
    choice.rows.forEach((row, index) => {
      addScaled(gradient, row, totalLabel * probabilities[index] - choice.labels[index]);
      if (probabilities[index] < MIN_HESSIAN_PROBABILITY) return;
      const deviation = row.map((value, column) => value - mean[column]);
      hessian.forEach((target, column) =>
        addScaled(target, deviation, totalLabel * probabilities[index] * deviation[column])
      );
    });
  }
  return solveLinearSystem(hessian, gradient);
}

/** Gauss-Jordan elimination, in place. `matrix` is positive definite, so it needs no pivoting. */
function solveLinearSystem(matrix: Float64Array[], values: Float64Array): Float64Array {
  matrix.forEach((pivotRow, pivot) =>
    matrix.forEach((row, index) => {
      if (index === pivot) return;
      const factor = -row[pivot] / pivotRow[pivot];
      addScaled(row, pivotRow, factor);
      values[index] += factor * values[pivot];
    })
  );
  return values.map((value, index) => value / matrix[index][index]);
}

function addScaled(target: Float64Array, values: Float64Array, factor: number): void {
  for (let index = 0; index < target.length; index++) target[index] += factor * values[index];
}

function computeDotProduct(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}
