import { pluralize } from "../../text/format.ts";

export const TEST_STATUSES = ["passed", "failed", "skipped"] as const;
export type TestStatus = typeof TEST_STATUSES[number];

export interface TestResult {
  /** The full name within its file, such as `sum > carries` or `TestSum/carries`. It does not depend on the checkout. */
  name: string;
  /** Relative to the checkout. Null if the runner does not identify a file inside the checkout. */
  file: string | null;
  status: TestStatus;
  /** The masked error message and stack trace of a failed test. Omitted after the first few hundred failures. */
  error?: string;
  /**
   * Set if this result stands for all tests of a file or package that did not load, compile or finish. Then name equals
   * file, which for `package` is a directory.
   */
  scope?: "file" | "package";
}

export type StatusCounts = Record<TestStatus, number>;

export interface TestCounts extends StatusCounts {
  /** The test runner name. Multiple names are joined by `+`. */
  runner: string;
  /** passed + failed. Excludes skipped tests, because several runners report filtered-out tests as skipped. */
  total: number;
  /** Set if the counts are lower bounds: a runner printed no totals, or did not finish. */
  partial?: true;
}

/** The results of one execution of a check. */
export interface TestResults {
  tests: TestResult[];
  /** True if every runner finished and `tests` lists every test that it ran. Otherwise a missing test proves nothing. */
  complete: boolean;
}

export function formatTestCounts({ total, failed, skipped }: TestCounts): string {
  const result = failed > 0 ? `${failed} of ${pluralize(total, "test")} failed` : `${pluralize(total, "test")} passed`;
  return skipped > 0 ? `${result}, ${skipped} skipped` : result;
}

/** Identifies a test across checkouts. */
export function getTestKey({ file, name }: Pick<TestResult, "file" | "name">): string {
  return `${file}\0${name}`;
}
