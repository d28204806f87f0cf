import { createFileSelector } from "./arguments.ts";
import { createSummaryParser, type Runner } from "./runner.ts";

export const jest: Runner = {
  name: "jest",
  commandPattern: /^(?:node(?: -\S+)* \S*\/)?jest(?:\.js)?/,
  hasHook: true,
  allowsFocusedTests: true,
  linePattern: /^Tests: +(?:\d+ \w+, )*\d+ total$|^No tests found(?:, exiting| related to)/,
  createParser: createSummaryParser(),
  selectTests: createFileSelector(
    {
      valueOptions: /^(?:-[ctw]|--(?:config|env|maxWorkers|rootDir|testNamePattern|testTimeout|testEnvironment))$/,
      flags: /^(?:-i|--(?:ci|colors|coverage|detectOpenHandles|forceExit|passWithNoTests|runInBand|silent|verbose))$/,
    },
    // A subset of the tests would miss the coverage thresholds.
    (
      options,
      files,
    ) => [...options.filter((option) => option !== "--coverage"), "--coverage=false", "--runTestsByPath", ...files],
  ),
};
