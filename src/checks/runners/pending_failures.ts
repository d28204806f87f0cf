import { copyString } from "../results/normalization.ts";
import type { RawTestResult, ResultSet } from "../results/result_set.ts";
import { ErrorLines } from "./error_lines.ts";

const MAX_PENDING_COUNT = 500;

/** Holds failed tests until the runner prints their errors, which follow the list of results. */
export class PendingFailures {
  readonly #failures = new Map<string, { test: RawTestResult; error: ErrorLines }>();
  #currentError?: ErrorLines;

  constructor(readonly results: ResultSet) {}

  /** key is how the runner refers to test in its list of errors. */
  addTest(key: string, test: RawTestResult): void {
    if (test.status !== "failed" || this.#failures.has(key) || this.#failures.size >= MAX_PENDING_COUNT) {
      this.results.addTest(test);
    } else {this.#failures.set(copyString(key), {
        test: { ...test, name: copyString(test.name) },
        error: new ErrorLines(),
      });}
  }

  /** Directs addErrorLine to the test with key. Returns false, and discards the lines, if there is no such test. */
  startError(key?: string): boolean {
    this.#currentError = key === undefined ? undefined : this.#failures.get(key)?.error;
    return this.#currentError !== undefined;
  }

  addErrorLine(line: string): void {
    this.#currentError?.add(line);
  }

  /** Discards a failure, because a retry replaces it. */
  deleteTest(key: string): void {
    this.#failures.delete(key);
  }

  flush(): void {
    for (const { test, error } of this.#failures.values()) {
      this.results.addTest({ ...test, error: String(error) || test.error });
    }
    this.#failures.clear();
    this.#currentError = undefined;
  }
}
