import { computeQuantile, roundMetric } from "../support/cost.ts";

/** Collects durations by row and column, and computes their medians in milliseconds. */
export class Stopwatch {
  readonly #samples = new Map<string, Map<string, number[]>>();

  async measureDuration<Result>(row: string, column: string, action: () => Promise<Result>): Promise<Result> {
    const startTime = performance.now();
    const result = await action();
    const elapsed = performance.now() - startTime;
    const columns = this.#samples.get(row) ?? new Map<string, number[]>();
    this.#samples.set(row, columns.set(column, [...columns.get(column) ?? [], elapsed]));
    return result;
  }

  computeMedians(): Record<string, Record<string, number>> {
    const computeColumnMedians = (columns: Map<string, number[]>): Record<string, number> =>
      Object.fromEntries([...columns].map(([column, times]) => [column, roundMetric(computeQuantile(times, 0.5))]));
    return Object.fromEntries([...this.#samples].map(([row, columns]) => [row, computeColumnMedians(columns)]));
  }
}
