import { isWithinDirectory } from "../../base/paths.ts";
import { KIB } from "../../base/limits.ts";
import { toPlainText } from "../../system/process/plain_text.ts";
import { truncateToBytes } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import { truncateToLines } from "./failure_summary.ts";
import { NOISE_PATTERN } from "./failure_patterns.ts";
import type { TestNormalizer } from "./result_set.ts";
import type { TestResult } from "./test_results.ts";

/** Beyond these limits, tests are counted but not stored. They bound memory for any amount of output. */
const MAX_TEST_COUNT = 100_000;
const MAX_TOTAL_NAME_LENGTH = 8_000_000;
const MAX_ERROR_COUNT = 500;
const MAX_NAME_BYTES = KIB;
const MAX_ERROR_BYTES = 3 * KIB;

/** A substring keeps its whole chunk of output in memory. Concatenation makes V8 copy it. */
export function copyString(text: string): string {
  return ` ${text}`.slice(1);
}

/** Returns a function that masks and truncates results, and makes their paths relative to checkout. */
export function createTestNormalizer(checkout: string, secrets: readonly string[]): TestNormalizer {
  const internedPaths = new Map<string, string>();
  let testCount = 0;
  let errorCount = 0;
  let totalNameLength = 0;
  const cleanText = (text: string): string =>
    maskSecrets(toPlainText(text), secrets).replaceAll(`file://${checkout}/`, "").replaceAll(`${checkout}/`, "");
  const toRelativePath = (path: string): string | null => {
    if (path.startsWith("/") && !isWithinDirectory(checkout, path)) return null;
    if (!internedPaths.has(path)) {
      const relativePath = path.startsWith("/") ? path.slice(checkout.length + 1) : path.replace(/^\.\//, "");
      internedPaths.set(copyString(path), copyString(relativePath || "."));
    }
    return internedPaths.get(path)!;
  };

  return ({ name, file, status, error, scope }) => {
    const hasErrorCapacity = status === "failed" && ++errorCount <= MAX_ERROR_COUNT;
    if ((++testCount > MAX_TEST_COUNT || totalNameLength > MAX_TOTAL_NAME_LENGTH) && !hasErrorCapacity) {
      return undefined;
    }
    const relativePath = file ? toRelativePath(file) : null;
    const test: TestResult = {
      name: (scope && relativePath) || copyString(truncateToBytes(cleanText(name), MAX_NAME_BYTES)),
      file: relativePath,
      status,
    };
    totalNameLength += test.name.length;
    if (error && hasErrorCapacity) {
      const lines = cleanText(error).split("\n").filter((line) => !NOISE_PATTERN.test(line));
      if (lines.length > 0) test.error = copyString(truncateToLines(lines, MAX_ERROR_BYTES).join("\n"));
    }
    if (scope) test.scope = scope;
    return test;
  };
}
