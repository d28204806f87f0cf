import { SECOND } from "../../base/time.ts";
import type { CommandSpec } from "../../checks/command.ts";
import { filterTestsByName } from "../../checks/filter_tests.ts";
import type { TestResult } from "../../checks/results/test_results.ts";
import { selectTests } from "../../checks/select_tests.ts";
import type { ChangeAnalysis } from "./change/analysis.ts";
import type { PassedCheck } from "./passed_check.ts";

/** For a faster check, running fewer tests of a file saves too little to give up their results. */
const MIN_FILTERED_DURATION_MS = 3 * SECOND;

/** A check, or the part of it that runs the changed tests. */
export interface Attempt {
  check: PassedCheck;
  spec: CommandSpec;
  /** True if spec filters tests by name, which can make a script fail for no other reason. */
  isFiltered?: boolean;
}

/** Returns the changed tests of each check first. A whole check also finds tests that already failed at the base. */
export function planAttempts(analysis: ChangeAnalysis, checks: PassedCheck[], checkout: string): Attempt[] {
  const { changedTests, newTestDataPaths, files } = analysis;
  const changedPaths = new Set([...changedTests.map(({ path }) => path), ...newTestDataPaths]);
  const keptPaths = files.filter(({ role }) => role !== "source" && role !== "docs").map(({ path }) => path);
  const selections: Attempt[] = [];
  const wholeChecks: Attempt[] = [];
  for (const check of checks.toSorted((a, b) => Number(!a.counts) - Number(!b.counts) || a.durationMs - b.durationMs)) {
    const testFiles = listTestFiles(check.results.tests);
    const selectedFiles = new Set([...changedPaths].flatMap((path) => findTestFiles(path, testFiles)));
    const selection = selectFiles(check, selectedFiles, checkout);
    const tests = changedTests.filter(({ path }) => selectedFiles.has(path));
    const canFilter = check.durationMs >= MIN_FILTERED_DURATION_MS && newTestDataPaths.length === 0 &&
      tests.every(({ isNameStatic }) => isNameStatic);
    const filtered = canFilter && check.counts &&
      filterTestsByName(
        selection ?? check.spec,
        check.counts.runner,
        tests.map(({ ancestors, name }) => [...ancestors, name]),
      );
    if (filtered) selections.push({ check, spec: filtered, isFiltered: true });
    else if (selection) selections.push({ check, spec: selection });
    const isCovered = [...keptPaths, ...changedPaths].every((path) =>
      selection && !filtered && selectedFiles.has(path)
    );
    if (!isCovered || !check.hasPassedAtBase) wholeChecks.push({ check, spec: check.spec });
  }
  return [...selections, ...wholeChecks];
}

/** Returns the cheapest attempt that repeats failedTests, which attempt found. */
export function narrowAttempt(attempt: Attempt, failedTests: TestResult[], checkout: string): Attempt {
  const { check, spec } = attempt;
  const failedFiles = listTestFiles(failedTests);
  const canNarrow = spec === check.spec && check.durationMs >= MIN_FILTERED_DURATION_MS &&
    failedTests.every(({ file }) => file !== null) && failedFiles.isSubsetOf(listTestFiles(check.results.tests));
  const selection = canNarrow && selectFiles(check, failedFiles, checkout);
  return selection ? { check, spec: selection } : attempt;
}

function selectFiles(check: PassedCheck, files: ReadonlySet<string>, checkout: string): CommandSpec | undefined {
  const isProperSubset = files.size > 0 && files.size < listTestFiles(check.results.tests).size;
  return isProperSubset ? selectTests(check.spec, checkout, [...files]) : undefined;
}

function listTestFiles(tests: TestResult[]): Set<string> {
  return new Set(tests.flatMap(({ file }) => file ?? []));
}

/** Returns the files among testFiles that path is, or whose snapshots or Go test data it holds. */
function findTestFiles(path: string, testFiles: ReadonlySet<string>): string[] {
  const candidate = path.replace(/__snapshots__\/(.*)\.snap$/, "$1").replace(/\.snapshot$/, "");
  if (testFiles.has(candidate)) return [candidate];
  const packagePrefix = /^(.*?)testdata\//.exec(path)?.[1];
  return [...testFiles].filter((file) => file.replace(/[^/]*_test\.go$/, "") === packagePrefix);
}
