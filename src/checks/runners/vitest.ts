import { createFileSelector } from "./arguments.ts";
import { createSummaryParser, type Runner } from "./runner.ts";

export const vitest: Runner = {
  name: "vitest",
  commandPattern: /^vitest(?: run)?(?!.* (?:bench|related|list)\b)/,
  hasHook: true,
  allowsFocusedTests: true,
  linePattern: /^ +Tests {2}(?:\d+ [\w |]+ \(\d+\)|no tests)$|^No test files found, exiting/,
  createParser: createSummaryParser(),
  selectTests: createFileSelector(
    {
      valueOptions: /^(?:-[ct]|--(?:config|environment|maxWorkers|mode|pool|project|reporter|retry|testTimeout))$/,
      flags: /^--(?:run|coverage|globals|typecheck|passWithNoTests)$/,
    },
    // A subset of the tests would miss the coverage thresholds.
    (options, files) => [
      ...files.map((file) => file.slice("./".length)),
      ...options.filter((option) => !/^--(?:run|coverage(?:\.enabled)?(?:=.*)?)$/.test(option)),
      "--run",
      "--coverage.enabled=false",
    ],
  ),
};
