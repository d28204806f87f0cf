/** Runners of which only the totals are read. A JUnit report gives their tests by name. */
import { createSummaryParser, isTestCommand, type Runner, sumCountsAfter, sumCountsBefore } from "./runner.ts";
import type { StatusCounts } from "../results/test_results.ts";

function parseTotalFirstCounts(line: string): StatusCounts {
  const failed = sumCountsAfter(line, "failures|errors");
  const skipped = sumCountsAfter(line, "skipped|incomplete");
  return { passed: sumCountsAfter(line, "tests run|tests") - failed - skipped, failed, skipped };
}

const dotnet: Runner = {
  name: "dotnet",
  linePattern:
    /^(?:Passed|Failed|Skipped)! +- Failed: +\d|^Test summary: total: \d|^No test (?:matches the given|is available in) |^Test run summary: Zero tests ran/,
  createParser: createSummaryParser((line) => ({
    passed: sumCountsAfter(line, "passed|succeeded"),
    failed: sumCountsAfter(line, "failed"),
    skipped: sumCountsAfter(line, "skipped"),
  })),
};

const swift: Runner = {
  name: "swift",
  linePattern:
    /^[\t ]*Executed \d+ tests?, with |^\S+ +Test run with \d+ tests? .*(?:passed|failed) after |^warning: No matching test cases were run/,
  createParser(results) {
    // XCTest prints totals for each suite, and last for the suite that contains them all.
    let xctestCounts: StatusCounts | undefined;
    return {
      readLine(line) {
        const testCount = Number(/\d+(?= tests?\b)/.exec(line)?.[0] ?? 0);
        if (line.includes("Executed")) {
          const skipped = sumCountsBefore(line, "tests? skipped");
          const failed = Math.min(testCount, sumCountsBefore(line, "failures?"));
          xctestCounts = { passed: testCount - failed - skipped, failed, skipped };
        } else if (line.includes("failed after")) {
          results.addSummary({ failed: 1 });
          results.isPartial = true;
        } else results.addSummary({ passed: testCount });
      },
      finish: () => xctestCounts && results.addSummary(xctestCounts),
    };
  },
};

const maven: Runner = {
  name: "maven",
  linePattern:
    /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$|^\[INFO\] (?:No tests to run|Tests are skipped)\.$/,
  createParser: (results, { command }) => ({
    readLine(line) {
      if (line.includes("Tests run") || isTestCommand(command)) results.addSummary(parseTotalFirstCounts(line));
    },
  }),
};

const gradle: Runner = {
  name: "gradle",
  linePattern: /^> Task \S*:(?:test|(?!compile|process)\w+Test)(?: [A-Z-]+)?$/,
  createParser: (results, { command }) => ({
    readLine(line) {
      if (!isTestCommand(command)) return;
      // Gradle prints no totals, so a task that ran, now or earlier, counts as one test.
      const hasRun = !/ (?:NO-SOURCE|SKIPPED)$/.test(line);
      results.addSummary(!hasRun ? {} : line.endsWith(" FAILED") ? { failed: 1 } : { passed: 1 });
      results.isPartial ||= hasRun;
    },
  }),
};

const rspec: Runner = {
  name: "rspec",
  linePattern: /^\d+ examples?, \d+ failures?(?:, \d+ pending)?(?:, \d+ errors? occurred outside of examples)?$/,
  createParser: createSummaryParser((line) => {
    const [failures, skipped] = [sumCountsBefore(line, "failures?"), sumCountsBefore(line, "pending")];
    const passed = sumCountsBefore(line, "examples?") - failures - skipped;
    return { passed, failed: failures + sumCountsBefore(line, "errors?"), skipped };
  }),
};

const phpunit: Runner = {
  name: "phpunit",
  linePattern: /^OK \(\d+ tests?, \d+ assertions?\)$|^Tests: \d+, Assertions: \d+|^No tests executed!$/,
  createParser: createSummaryParser((line) =>
    line.startsWith("OK") ? { passed: sumCountsBefore(line, "tests?") } : parseTotalFirstCounts(line)
  ),
};

/** A workspace filter that matches no package. */
const workspace: Runner = {
  name: "workspace",
  linePattern:
    /^No projects matched the filters|^None of the (?:selected )?packages has a |^ *(?:WARNING +)?No tasks were executed as part of this run/,
  createParser: createSummaryParser(() => ({})),
};

export const SUMMARY_RUNNERS = [dotnet, swift, maven, gradle, rspec, phpunit, workspace];
