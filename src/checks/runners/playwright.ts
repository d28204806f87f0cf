import { createFileSelector } from "./arguments.ts";
import { type Runner, sumCountsBefore } from "./runner.ts";

export const playwright: Runner = {
  name: "playwright",
  commandPattern: /^playwright test/,
  hasHook: true,
  allowsFocusedTests: true,
  linePattern:
    /^Running \d+ tests? using \d+ workers?|^ {2}\d+ (?:passed \([\d.]+\w+\)|failed|flaky|skipped|did not run)$|^Error: No tests found/,
  createParser(results) {
    let hasStarted = false;
    return {
      readLine(line) {
        if (line.startsWith("Running")) hasStarted = true;
        else if (hasStarted || line.startsWith("Error")) {
          results.addSummary({
            passed: sumCountsBefore(line, "passed|flaky"),
            failed: sumCountsBefore(line, "failed"),
            skipped: sumCountsBefore(line, "skipped|did not run"),
          });
        }
      },
    };
  },
  selectTests: createFileSelector(
    {
      valueOptions: /^(?:-[cgj]|--(?:config|grep|grep-invert|project|reporter|retries|timeout|workers))$/,
      flags: /^--(?:forbid-only|fully-parallel|headed|pass-with-no-tests|quiet)$/,
    },
    // The arguments are regular expressions. They come first, because `--project` takes any number of values.
    (options, files) => [...files.map((file) => `${RegExp.escape(file.slice("./".length))}$`), ...options],
  ),
};
