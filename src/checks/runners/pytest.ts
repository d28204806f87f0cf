import { createFileSelector } from "./arguments.ts";
import { createSummaryParser, type Runner } from "./runner.ts";

export const pytest: Runner = {
  name: "pytest",
  commandPattern: /^(?:python[\d.]*(?: -[A-Z]\S*)* -m )?py\.?test/,
  hasHook: true,
  linePattern:
    /^(?:=+ )?(?:no tests (?:ran|collected)|[\d/]+ (?:passed|failed|skipped|deselected|x(?:passed|failed)|errors?|warnings?|tests? collected))[\w ,()]* in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/,
  createParser: createSummaryParser(),
  selectTests: createFileSelector(
    {
      valueOptions:
        /^(?:-[ckmnoprW]|--(?:cov|cov-report|cov-config|cov-fail-under|deselect|dist|durations|ignore|import-mode|junit-?xml|maxfail|rootdir|tb|timeout))$/,
      flags: /^(?:-[lqsvx]+|-r\w+|-n\w+|--(?:disable-warnings|doctest-modules|exitfirst|quiet|strict[\w-]*|verbose))$/,
    },
    // Otherwise one file that fails to import keeps the others from running.
    (options, files) => [...options, "--continue-on-collection-errors", ...files],
  ),
};
