import type { JunitCase } from "../results/junit.ts";
import type { RawTestResult } from "../results/result_set.ts";
import { createFileSelector } from "./arguments.ts";
import { ErrorLines } from "./error_lines.ts";
import { type Runner, sumCountsBefore } from "./runner.ts";

const RESULT_LINE = /^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*?)(?: \[[\d.]+m?s\])?$/;
const STATUSES: Record<string, RawTestResult["status"]> = {
  "(pass)": "passed",
  "✓": "passed",
  "(fail)": "failed",
  "✗": "failed",
};

export const bun: Runner = {
  name: "bun",
  commandPattern: /^bun test/,
  allowsFocusedTests: true,
  linePattern: /^bun test v\d/,
  createParser(results, { files, packageLabel }) {
    let file: string | undefined;
    let error = new ErrorLines();
    let summary = "";
    let isInRecap = false;
    let separatorCount: number | undefined;
    return {
      isActive: false,
      readLine(this: { isActive: boolean }, line) {
        const result = RESULT_LINE.exec(line);
        const path = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/.exec(line)?.[1];
        if (!this.isActive) {
          this.isActive = true;
          [summary, isInRecap] = ["", false];
        } else if (/^Ran \d+ tests? across \d+ files?\.|^No tests found!|^error: 0 test files matching/.test(line)) {
          results.addSummary({
            passed: sumCountsBefore(summary, "pass"),
            failed: sumCountsBefore(summary, "fail"),
            skipped: sumCountsBefore(summary, "skip|todo"),
          });
          this.isActive = false;
        } else if (/^ *\d+ (?:pass|fail|skip|todo)$/.test(line)) {
          summary = line.endsWith("pass") ? line : `${summary} ${line}`.slice(-200);
        } else if (/^\d+ tests? (?:failed|skipped|todo):$/.test(line)) isInRecap = true;
        else if (path) [file, error] = [files.findPackageFile(path, packageLabel), new ErrorLines()];
        else if (line === "# Unhandled error between tests") separatorCount = 0;
        else if (separatorCount !== undefined && /^-+$/.test(line) && ++separatorCount === 2) {
          results.addTest({ name: "(unhandled error)", file, status: "failed", scope: "file", error: String(error) });
          [separatorCount, error] = [undefined, new ErrorLines()];
        } else if (result && !isInRecap) {
          const status = STATUSES[result[1]] ?? "skipped";
          results.addTest({ name: result[2], file, status, error: status === "failed" ? String(error) : undefined });
          error = new ErrorLines();
        } else if (!/^ *\d+ \| /.test(line)) error.add(line);
      },
      finish() {
        results.isUnfinished = this.isActive === true;
      },
    };
  },
  selectTests: createFileSelector({
    valueOptions:
      /^(?:-[rt]|--(?:env-file|max-concurrency|preload|reporter|reporter-outfile|test-name-pattern|timeout))$/,
    flags: /^--(?:concurrent|coverage|dots|only-failures|pass-with-no-tests|randomize|todo)$/,
  }),
};

/** Converts a case of Bun's JUnit report, which also has the passed tests that Bun does not print for a coding agent. */
export function toBunTestResult(
  { name, suiteNames, status, error }: JunitCase,
  file: string | undefined,
): RawTestResult {
  const scope = name === "(unhandled error)" ? "file" : undefined;
  return { name: [...suiteNames.slice(1), name].join(" > "), file, status, error, scope };
}
