import { getByteLength, pluralize, truncateToBytes } from "../../text/format.ts";
import type { TestResult } from "./test_results.ts";

const MAX_LINE_BYTES = 300;
const MIN_ERROR_BYTES = 500;
/** Reserved for the line that counts the omitted tests. */
const FOOTER_BYTES = 50;
const ELLIPSIS = "…";

/** Returns as many whole lines as fit maxBytes, from the start and the end of lines, with an ellipsis between them. */
export function truncateToLines(lines: readonly string[], maxBytes: number): string[] {
  const shortLines = lines.map((line) => {
    const prefix = truncateToBytes(line, MAX_LINE_BYTES);
    return prefix === line ? line : `${prefix.replace(/(?<=\S)\s+\S{0,40}$/, "")}${ELLIPSIS}`;
  });
  if (getByteLength(shortLines.join("\n")) <= maxBytes) return shortLines;
  const takeLines = (candidates: string[], limit: number): string[] => {
    const index = candidates.findIndex((line) => (limit -= getByteLength(line) + 1) < 0);
    return candidates.slice(0, index);
  };
  // The message is at the start of a JavaScript stack trace, and at the end of a Python traceback.
  const tail = takeLines(shortLines.toReversed(), maxBytes / 3).reverse();
  const head = takeLines(shortLines, maxBytes - getByteLength([ELLIPSIS, ...tail].join("\n")));
  return [...head, ELLIPSIS, ...tail];
}

/** Lists each failed test once with its error, in at most maxBytes. Returns an empty string if no test failed. */
export function formatFailedTests(tests: readonly TestResult[], maxBytes: number): string {
  const allFailures = tests.filter(({ status }) => status === "failed");
  // A parent test without an error of its own only repeats the failure of its subtest.
  const parentKeys = new Set(
    allFailures.flatMap(({ file, name }) =>
      [...name.matchAll(/ > |\//g)].map(({ index }) => `${file} ${name.slice(0, index)}`)
    ),
  );
  const failures = allFailures.filter(({ file, name, error }) => error || !parentKeys.has(`${file} ${name}`));
  const errorBytes = Math.max(MIN_ERROR_BYTES, maxBytes / failures.length - MAX_LINE_BYTES);
  const displayedErrors = new Set<string>();
  const entries: string[] = [];
  let remainingBytes = maxBytes - FOOTER_BYTES;
  for (const { name, file, error } of failures) {
    const [title] = truncateToLines([`✖ ${file && file !== name ? `${file}: ` : ""}${name}`], Infinity);
    const errorLines = !error
      ? []
      : displayedErrors.has(error)
      ? ["The same error as an earlier test."]
      : error.split("\n");
    const entry = [title, ...truncateToLines(errorLines.map((line) => `  ${line}`), errorBytes)].join("\n");
    const fittingEntry = [entry, title].find((text) => getByteLength(text) < remainingBytes);
    if (!fittingEntry) break;
    if (error && fittingEntry === entry) displayedErrors.add(error);
    remainingBytes -= getByteLength(fittingEntry) + 1;
    entries.push(fittingEntry);
  }
  const omittedCount = failures.length - entries.length;
  if (omittedCount > 0) entries.push(`${ELLIPSIS} and ${pluralize(omittedCount, "more failed test")}`);
  return entries.join("\n");
}
