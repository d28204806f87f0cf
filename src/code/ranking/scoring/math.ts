/** BM25's inverse document frequency. */
export function computeIdf(count: number, documentCount: number): number {
  return Math.log(1 + (documentCount - count + 0.5) / (count + 0.5));
}

/** BM25 term frequency saturation, from 0 to 1. A greater `relativeLength` needs a higher `frequency`. */
export function saturateFrequency(frequency: number, halfSaturation: number, relativeLength: number = 1): number {
  return frequency / (frequency + halfSaturation * (0.25 + 0.75 * relativeLength));
}

export function sumBy<Item>(items: Iterable<Item>, getValue: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += getValue(item);
  return sum;
}

/** Returns 0 if `values` is empty. */
export function computeMax(values: ArrayLike<number>): number {
  let max = 0;
  for (let index = 0; index < values.length; index++) if (values[index] > max) max = values[index];
  return max;
}

/** Converts `logOdds` to probabilities that sum to 1. */
export function computeSoftmax(logOdds: number[]): number[] {
  const max = logOdds.reduce((a, b) => Math.max(a, b), -Infinity);
  const odds = logOdds.map((value) => Math.exp(value - max));
  const totalOdds = sumBy(odds, Number);
  return odds.map((value) => value / totalOdds);
}
