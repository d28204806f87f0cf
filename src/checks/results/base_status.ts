import { isWithinDirectory } from "../../base/paths.ts";
import type { TestResult, TestStatus } from "../../checks/results/test_results.ts";
import { getTestKey } from "./test_results.ts";

/** Returns a function that gives a test's status in baseResults, or null if it did not run there. */
export function createBaseStatusLookup(baseResults: TestResult[]): (test: TestResult) => TestStatus | null {
  const resultsByKey = Map.groupBy(baseResults, getTestKey);
  const scopeFailures = baseResults.filter(({ scope, file }) => scope && file !== null);
  return (test) =>
    resultsByKey.get(getTestKey(test))?.[0].status ??
      (test.file !== null && scopeFailures.some((failure) => isFileCovered(failure, test.file)) ? "failed" : null);
}

/** Tests whether failure stands for the tests in path. An unknown file matches any. */
export function isFileCovered({ scope, file }: TestResult, path: string | null): boolean {
  if (!scope || file === null || path === null) return !!scope;
  if (scope === "file") return file === path;
  // A Go package does not include its subdirectories.
  return path.endsWith(".go")
    ? (path.slice(0, Math.max(0, path.lastIndexOf("/"))) || ".") === file
    : file === "." || isWithinDirectory(file, path);
}
