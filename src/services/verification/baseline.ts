import { SECOND } from "../../base/time.ts";
import { isFileCovered } from "../../checks/results/base_status.ts";
import { getTestKey, type TestResult } from "../../checks/results/test_results.ts";
import type { Verification } from "../../domain/verification/verification.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import { type Attempt, narrowAttempt, planAttempts } from "./attempts.ts";
import type { ChangeAnalysis } from "./change/analysis.ts";
import { buildBaselineReplacements } from "./change/baseline_files.ts";
import { findIsolatedFiles } from "./change/source_changes.ts";
import { matchesResult } from "./change/test_inventory.ts";
import type { PassedCheck } from "./passed_check.ts";
import { createFlakyObjection, isTestCovered, type Objection, ProofFilter } from "./proof_filter.ts";
import { type ScratchResult, type ScratchRunner, type Variant, WITH_CHANGE } from "./scratch_runner.ts";

/** A failing test runs twice in any case, and up to MAX_BASELINE_RUNS times while that takes less than the budget. */
const MAX_BASELINE_RUNS = 5;
const MIN_REPEAT_BUDGET_MS = SECOND;
const REPEAT_BUDGET_FRACTION = 0.15;
const COVERAGE_FAILURE = /coverage.*(?:threshold|not (?:met|reached)|less than)|threshold.*not met/i;

/** A failed test, file or package, or undefined for a check that failed without naming any. */
type Failure = TestResult | undefined;

/** Runs the checks on the old source with the new tests, until one fails reproducibly and only there. */
export class BaselineRun {
  /** The first result of each test without the source change. */
  readonly results: TestResult[] = [];
  readonly objections: Objection[] = [];
  readonly leaks = new Set<string>();
  /** True once a run has shown that the changed tests pass without the source change. */
  hasPassingChangedTests = false;
  /** The tests that failed in one run and not in the next, which get no second chance in a later attempt. */
  readonly #flakyKeys = new Set<string>();
  readonly #baseline: Variant;
  readonly #filter: ProofFilter;

  constructor(
    private readonly runner: ScratchRunner,
    private readonly analysis: ChangeAnalysis,
    private readonly checkout: string,
  ) {
    const replacements = buildBaselineReplacements(analysis.files, analysis.renames);
    this.#baseline = { description: "without the source change", replacements };
    this.#filter = new ProofFilter(analysis, checkout);
  }

  /** Returns the `fail_to_pass` verification, or undefined if checks give no proof. */
  async findProof(checks: PassedCheck[]): Promise<Verification | undefined> {
    for (const attempt of planAttempts(this.analysis, checks, this.checkout)) {
      const tests = await this.#runAttempt(attempt);
      if (tests.length === 0) continue;
      const reason = `${tests.length === 1 ? "It fails" : "They fail"} without the source change and ${
        tests.length === 1 ? "passes" : "pass"
      } with it.`;
      return { status: "fail_to_pass", tests, reason };
    }
    return undefined;
  }

  /** Returns the names of the tests, or of the check, that prove the change. */
  async #runAttempt(attempt: Attempt): Promise<string[]> {
    const { check, spec } = attempt;
    const baseline = await this.runner.run(this.#baseline, check, spec);
    for (const test of baseline.results.tests) this.results.push(test);
    for (const leak of baseline.leaks) this.leaks.add(leak);
    let failures = listFailures(baseline).filter((failure) => failure || !attempt.isFiltered);
    const { changedTests } = this.analysis;
    const hasRunChangedTests = baseline.results.tests.some((result) =>
      result.status === "passed" && changedTests.some((test) => matchesResult(test, result))
    );
    this.hasPassingChangedTests ||= hasRunChangedTests &&
      failures.every((failure) => failure && !changedTests.some((test) => isTestCovered(failure, test)));

    const stillFailingKeys = new Set(check.results.tests.filter(isFailed).map(getTestKey));
    failures = failures.filter((failure) => {
      if (failure && (stillFailingKeys.has(getTestKey(failure)) || this.#flakyKeys.has(getTestKey(failure)))) {
        return false;
      }
      const objection = this.#filter.findObjection(check, baseline, failure);
      if (objection) this.objections.push(objection);
      return !objection;
    });
    if (failures.length === 0) return [];
    const repeat = narrowAttempt(attempt, failures.filter((failure) => !!failure), this.checkout);
    failures = await this.#keepReproducible(repeat, failures, baseline.durationMs);
    const names = failures.length > 0 ? await this.#listFixedTests(repeat, failures) : [];
    return names.length > 0 && await this.#dependsOnUsedSource(repeat, failures) ? names : [];
  }

  async #keepReproducible({ check, spec }: Attempt, failures: Failure[], firstDurationMs: number): Promise<Failure[]> {
    // A compile error is deterministic.
    if (failures.every((failure) => failure?.scope === "package")) return failures;
    const budgetMs = Math.max(MIN_REPEAT_BUDGET_MS, REPEAT_BUDGET_FRACTION * check.durationMs);
    const runCount = Math.min(MAX_BASELINE_RUNS, Math.max(2, Math.floor(budgetMs / firstDurationMs)));
    for (let run = 1; run < runCount && failures.length > 0; run++) {
      const repeated = intersectFailures(failures, await this.runner.run(this.#baseline, check, spec));
      if (repeated.length === 0) this.objections.push(createFlakyObjection(formatFailures(check, failures)));
      for (const failure of new Set(failures).difference(new Set(repeated))) {
        if (failure) this.#flakyKeys.add(getTestKey(failure));
      }
      failures = repeated;
    }
    return failures;
  }

  /** Runs attempt with the change in the same scratch checkout, since a tree that cannot run at all also fails. */
  async #listFixedTests({ check, spec }: Attempt, failures: Failure[]): Promise<string[]> {
    const control = await this.runner.run(WITH_CHANGE, check, spec);
    const passed = control.results.tests.filter(({ status }) => status === "passed");
    const passedKeys = new Set(passed.map(getTestKey));
    const remaining = new Set(intersectFailures(failures, control));
    const names = failures.filter((failure) => !remaining.has(failure)).flatMap((failure) => {
      const hasPassed = control.verdict!.status === "passed";
      if (!failure) return hasPassed ? this.#nameFixedTests(passed, check.name) : [];
      if (!failure.scope) {
        return passedKeys.has(getTestKey(failure)) || (hasPassed && !control.results.complete) ? [failure.name] : [];
      }
      const covered = passed.filter(({ file }) => isFileCovered(failure, file));
      return covered.length > 0 || hasPassed ? this.#nameFixedTests(covered, failure.name) : [];
    });
    if (names.length === 0) {
      const outputs = this.runner.omittedOutputs;
      this.objections.push({
        status: "inconclusive",
        reason: `${formatFailures(check, failures)} fails in the scratch checkout even with the change. ${
          outputs.length > 0
            ? `It may need ${formatList(outputs, 3)}, built from the changed source: make the check build that first.`
            : "It may depend on its directory or on ignored files, or be flaky."
        } Its output: ${truncateToLine(control.excerpt, 300)}`,
      });
    }
    return [...new Set(names)];
  }

  /** Names the new and changed tests among passed, whose file or check failed as a whole without the change. */
  #nameFixedTests(passed: TestResult[], fallbackName: string): string[] {
    const names = passed.filter((result) => this.analysis.changedTests.some((test) => matchesResult(test, result)))
      .map(({ name }) => name);
    return names.length > 0 ? names : [fallbackName];
  }

  /** Returns false if failures stem only from new files that nothing but tests uses, while other source changed too. */
  async #dependsOnUsedSource({ check, spec }: Attempt, failures: Failure[]): Promise<boolean> {
    const { sourceFiles } = this.analysis;
    const isolatedPaths = findIsolatedFiles(sourceFiles).map(({ path }) => path);
    const otherPaths = sourceFiles.filter(({ change, newContent }) => change === "modified" && newContent?.syntax)
      .map(({ path }) => path);
    if (isolatedPaths.length === 0 || otherPaths.length === 0) return true;
    const replacements = new Map(this.#baseline.replacements);
    for (const path of isolatedPaths) replacements.delete(path);
    const result = await this.runner.run({ description: "with only the new files", replacements }, check, spec);
    if (listFailures(result).some((failure) => failure || failures.includes(undefined))) return true;
    this.objections.push({
      status: "inconclusive",
      reason: `${formatFailures(check, failures)} needs only ${
        formatList(isolatedPaths, 3)
      }, which no changed source file uses, and passes without the change to ${
        formatList(otherPaths, 3)
      }. If that is a test helper, move it next to the tests.`,
    });
    return false;
  }
}

function isFailed({ status }: TestResult): boolean {
  return status === "failed";
}

function listFailures({ results, exitCode, tests, excerpt }: ScratchResult): Failure[] {
  const failedTests = results.tests.filter(isFailed);
  if (failedTests.length > 0) return failedTests;
  if (tests?.failed) return [undefined];
  // Some runners exit with an error if they find no test, or if the coverage of a partial run is too low.
  const isBenign = results.complete && (tests?.total === 0 || COVERAGE_FAILURE.test(excerpt));
  return exitCode === 0 || isBenign ? [] : [undefined];
}

/** Returns those of failures that result has too. */
function intersectFailures(failures: Failure[], result: ScratchResult): Failure[] {
  const keys = new Set(listFailures(result).map((failure) => failure && getTestKey(failure)));
  return failures.filter((failure) => keys.has(failure && getTestKey(failure)));
}

function formatFailures(check: PassedCheck, failures: Failure[]): string {
  return formatList(failures.map((failure) => `"${truncateToLine(failure?.name ?? check.name, 120)}"`), 3);
}
