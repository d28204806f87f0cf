/** Tells the results of the runners that a command starts from those of runners that its tests start or imitate. */
import type { ExpandedCommand } from "../policy/expansion.ts";
import { ResultSet } from "../results/result_set.ts";
import { type StatusCounts, TEST_STATUSES } from "../results/test_results.ts";
import { listInvokedRunners, RUNNERS } from "./catalog.ts";
import type { HookReport } from "./hook_directory.ts";
import type { OutputResults } from "./output_reader.ts";

export interface Selection {
  sets: ResultSet[];
  /** True if the command is known to start no other runner than those that it names. */
  isExhaustive: boolean;
  /** True if output was discarded that may have come from a runner of the command itself. */
  mayOmitTests: boolean;
}

export function selectResultSets(
  allReports: HookReport[],
  allOutputs: OutputResults[],
  command: ExpandedCommand,
): Selection {
  const { names, isExhaustive } = listInvokedRunners(command.commands);
  const hasHook = ({ results }: OutputResults): boolean =>
    RUNNERS.some(({ name, hasHook }) => hasHook && name === results.runner);
  const isInvoked = ({ results }: { results: ResultSet }): boolean => names.has(results.runner);
  const hasOwnResults = [...allReports, ...allOutputs].some(isInvoked);
  // With another reporter, such as `tap`, the invoked runner's output is attributed to that format.
  const outputs = isExhaustive && hasOwnResults ? allOutputs.filter(isInvoked) : allOutputs;

  // A runner without a hook cannot disable the hooks for its tests, but it captures or frames their output.
  const hasUnhookedRunner = outputs.some((output) => !hasHook(output) && output.results.tests.length > 0);
  const reports = allReports.filter((report) =>
    isInvoked(report) || !(isExhaustive && hasOwnResults) &&
      (!hasUnhookedRunner || outputs.some(({ results }) => results.runner === report.results.runner))
  );
  const reportsByRunner = Map.groupBy(reports, ({ results }) => results.runner);
  const sets = reports.map(({ results }) => results);
  let mayOmitTests = false;

  // What a test prints precedes the summary of its runner.
  const summaryIndexes = outputs.filter(({ results }) => reportsByRunner.has(results.runner)).map(({ lastLineIndex }) =>
    lastLineIndex
  );
  const lastSummaryIndex = summaryIndexes.length > 0 ? Math.max(...summaryIndexes) : Infinity;
  for (const output of outputs.filter(({ results }) => !reportsByRunner.has(results.runner))) {
    const isNested = reports.length > 0 && hasHook(output) && !isInvoked(output) &&
      output.lastLineIndex < lastSummaryIndex;
    if (isNested) mayOmitTests = true;
    else sets.push(output.results);
  }

  // A task runner that replays a package's cached output starts no process that could write a report.
  for (const [runner, runnerReports] of reportsByRunner) {
    const printedSets = outputs.map(({ results }) => results).filter((results) => results.runner === runner);
    if (printedSets.length <= runnerReports.filter(({ isChild }) => !isChild).length) continue;
    const [printed, reported] = [sumCounts(printedSets), sumCounts(runnerReports.map(({ results }) => results))];
    const unreported = new ResultSet(runner, () => undefined);
    unreported.addSummary(
      Object.fromEntries(TEST_STATUSES.map((status) => [status, printed[status] - reported[status]])),
    );
    sets.push(unreported);
  }
  return { sets, isExhaustive, mayOmitTests };
}

export function sumCounts(sets: readonly ResultSet[]): StatusCounts {
  const sumStatus = (status: keyof StatusCounts): number => sets.reduce((sum, { counts }) => sum + counts[status], 0);
  return { passed: sumStatus("passed"), failed: sumStatus("failed"), skipped: sumStatus("skipped") };
}
