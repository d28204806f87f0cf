import type { StatusCounts, TestResult } from "./test_results.ts";
import { TEST_STATUSES } from "./test_results.ts";

/** A test result as a runner reports it: file may be absolute, and error is not yet masked or truncated. */
export type RawTestResult = Omit<TestResult, "file"> & {
  file?: string | null;
  /** True if its subtests determine its status. It is listed, but only they are counted. */
  isParent?: boolean;
};

/** Normalizes test for storage. Returns undefined if the limit on stored tests is reached. */
export type TestNormalizer = (test: RawTestResult) => TestResult | undefined;

/** Accumulates the results of one runner from one source: the output, a hook report or a JUnit report. */
export class ResultSet {
  readonly tests: TestResult[] = [];
  /** Includes the tests that were counted but not named. */
  readonly counts: StatusCounts = { passed: 0, failed: 0, skipped: 0 };
  /** True once the runner has reported a test or a summary. */
  hasResults = false;
  /** True if counts are lower bounds. */
  isPartial = false;
  /** True if the runner started, but ended before it reported its totals. */
  isUnfinished = false;
  /** True if a failure kept the runner from starting some tests. */
  mayOmitTests = false;
  #namedCount = 0;
  #countsAtLastSummary = { ...this.counts };

  constructor(public runner: string, readonly normalizeTest: TestNormalizer) {}

  addTest(test: RawTestResult): void {
    this.hasResults = true;
    const normalized = this.normalizeTest(test);
    if (normalized) this.tests.push(normalized);
    if (test.isParent) return;
    this.counts[test.status]++;
    if (normalized && test.status !== "skipped") this.#namedCount++;
  }

  /** Adds a runner's totals for the tests since its previous summary. Tests that were added by name count once. */
  addSummary(summary: Partial<StatusCounts>): void {
    this.hasResults = true;
    for (const status of TEST_STATUSES) {
      this.counts[status] = Math.max(this.counts[status], this.#countsAtLastSummary[status] + (summary[status] ?? 0));
    }
    this.#countsAtLastSummary = { ...this.counts };
  }

  /** True if tests lists every test that ran. */
  get isComplete(): boolean {
    return !this.isPartial && !this.isUnfinished && !this.mayOmitTests &&
      this.#namedCount === this.counts.passed + this.counts.failed;
  }
}
