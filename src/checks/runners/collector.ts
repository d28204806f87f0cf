import { statIfPresent } from "../../system/fs/files.ts";
import { StoredLog } from "../../system/process/stored_log.ts";
import type { OutputFilter } from "../../system/process/supervise.ts";
import { formatList } from "../../text/format.ts";
import { expandCommand, type ExpandedCommand } from "../policy/expansion.ts";
import type { CheckoutFiles } from "../results/checkout_files.ts";
import { hasFocusedTest } from "../results/focused_tests.ts";
import { createTestNormalizer } from "../results/normalization.ts";
import { ReportFiles } from "../results/report_files.ts";
import { ResultSet, type TestNormalizer } from "../results/result_set.ts";
import type { TestCounts, TestResults } from "../results/test_results.ts";
import { toBunTestResult } from "./bun.ts";
import { RUNNERS } from "./catalog.ts";
import { GoOutputFilter } from "./go_output_filter.ts";
import { HookDirectory } from "./hook_directory.ts";
import { OutputReader, type OutputResults } from "./output_reader.ts";
import { selectResultSets, sumCounts } from "./selection.ts";

/** Matches non-zero test counts from runners that have no parser. */
const GENERIC_TEST_RESULT_PATTERN = new RegExp(
  [
    /\b(?<!Test (?:Files|Suites):? {1,9})[1-9]\d{0,8} (?:tests? |checks? )?(?:pass(?:ed|ing)?|specs?|runs?,)(?!\w)/,
    /\b[1-9]\d{0,8} tests?, \d+ (?:failure|assertion)|\b100% tests passed/,
    /\b(?:passed:|succeeded:|(?<![#ℹ] )pass) {0,9}[1-9]|\bOK \([1-9]\d* tests?\)|\btests run: [1-9]\d*, failures: \d+$/,
  ].map((pattern) => pattern.source).join("|"),
  "im",
);

export interface CollectedResults {
  /** Null if no runner reported results. */
  counts: TestCounts | null;
  results: TestResults;
  /** Why the results prove nothing even if no test failed, as the summary of a failed validation. */
  problem?: string;
  /** True if results explain the failures at least as well as the log does. */
  hasAllErrors: boolean;
}

/** Collects the test results of one command from hooks, its output and JUnit reports. Create it before the command starts. */
export class ResultCollector implements Disposable {
  readonly #command: ExpandedCommand;
  readonly #hooks: HookDirectory;
  readonly #reportFiles?: ReportFiles;
  #secrets: readonly string[] = [];
  #outputReader?: OutputReader;

  constructor(
    argv: readonly string[],
    env: Record<string, string>,
    reportGlobs: readonly string[],
    readonly files: CheckoutFiles,
  ) {
    this.#command = expandCommand(argv, files);
    if (reportGlobs.length > 0) this.#reportFiles = new ReportFiles(reportGlobs, files);
    this.#hooks = new HookDirectory({ ...Deno.env.toObject(), ...env }, this.#command, files);
  }

  /** The variables to add to the command's environment. */
  get environment(): Record<string, string> {
    return this.#hooks.environment;
  }

  createOutputFilter(secrets: readonly string[]): OutputFilter {
    this.#secrets = secrets;
    const reader = this.#outputReader = new OutputReader(
      { files: this.files, command: this.#command },
      this.#createNormalizer(),
    );
    const goFilter = new GoOutputFilter();
    return {
      push(text) {
        reader.push(text);
        return goFilter.push(text);
      },
      end: () => goFilter.end(),
    };
  }

  async finish({ logPath, ending }: { logPath: string; ending: string }): Promise<CollectedResults> {
    const outputs = await this.#outputReader!.finish();
    await this.#addBunReport(outputs);
    const hookReports = await this.#hooks.readReports(this.#createNormalizer());
    const selection = selectResultSets(hookReports, outputs, this.#command);
    let { sets } = selection;
    const focusSets = sets.filter((set) =>
      !hookReports.some(({ results, ignoresOnly }) => results === set && ignoresOnly)
    );
    let problem = this.#findFocusProblem(focusSets) ?? findUnfinishedProblem(sets);

    if (this.#reportFiles) {
      const reported = new ResultSet("junit", this.#createNormalizer());
      const reportProblem = await this.#reportFiles.readResults(reported);
      problem ??= reportProblem;
      if (reported.hasResults) sets = chooseReportedResults(reported, sets);
    }

    const sum = sumCounts(sets);
    const total = sum.passed + sum.failed;
    const tests = sets.flatMap((set) => set.tests);
    // Zero tests in one runner say nothing if another one, which has no parser, ran some.
    if (
      sets.length === 0 ||
      (total === 0 && !selection.isExhaustive && !this.#reportFiles && hasGenericTestResult(logPath))
    ) {
      return { counts: null, results: { tests: [], complete: false }, problem, hasAllErrors: false };
    }
    const isPartial = ending !== "exited" || sets.some((set) => set.isPartial || set.isUnfinished);
    const runner = [...new Set(sets.map((set) => set.runner))].join("+");
    const failures = tests.filter(({ status }) => status === "failed");
    return {
      counts: { runner, total, ...sum, ...isPartial ? { partial: true } : {} },
      results: { tests, complete: !isPartial && !selection.mayOmitTests && sets.every((set) => set.isComplete) },
      problem,
      hasAllErrors: failures.some(({ error }) => error) && failures.length >= sum.failed &&
        !sets.some((set) => set.isUnfinished),
    };
  }

  [Symbol.dispose](): void {
    this.#hooks[Symbol.dispose]();
  }

  #createNormalizer(): TestNormalizer {
    return createTestNormalizer(this.files.checkout, this.#secrets);
  }

  /** Each `bun test` overwrites the report, so it replaces only the printed results that have the same totals. */
  async #addBunReport(outputs: OutputResults[]): Promise<void> {
    const candidates = outputs.filter(({ results }) =>
      results.runner === "bun" && !results.isComplete && !results.isUnfinished
    );
    if (candidates.length === 0 || !statIfPresent(this.#hooks.bunReportPath)) return;
    const { readJunitCases } = await import("../results/junit.ts");
    for (const output of candidates) {
      const reported = new ResultSet("bun", this.#createNormalizer());
      const paths = new Map<string, string | undefined>();
      const isValid = await readJunitCases(this.#hooks.bunReportPath, (testCase) => {
        const { file = "" } = testCase;
        if (!paths.has(file)) paths.set(file, this.files.findPackageFile(file, output.packageLabel));
        reported.addTest(toBunTestResult(testCase, paths.get(file)));
      }).then(() => true, () => false);
      const hasSameTotals = (other: OutputResults): boolean =>
        JSON.stringify(other.results.counts) === JSON.stringify(reported.counts);
      if (isValid && hasSameTotals(output) && outputs.filter(hasSameTotals).length === 1) output.results = reported;
    }
  }

  #findFocusProblem(sets: ResultSet[]): string | undefined {
    const runnerNames = RUNNERS.filter((runner) => runner.allowsFocusedTests).map(({ name }) => name);
    const paths = new Set(
      sets.filter(({ runner }) => runnerNames.includes(runner)).flatMap(({ tests }) => tests.map(({ file }) => file)),
    );
    const focusedPaths = [...paths].filter((path): path is string =>
      path !== null && hasFocusedTest(`${this.files.checkout}/${path}`)
    );
    if (focusedPaths.length > 0) return `.only in ${formatList(focusedPaths, 3)} keeps other tests from running`;
  }
}

function findUnfinishedProblem(sets: ResultSet[]): string | undefined {
  const runner = sets.find((set) => set.isUnfinished)?.runner;
  return runner && `${runner} ended before its tests finished, though it exited with 0`;
}

/** The report and the runner's own results usually describe the same tests, so only one of them is used. */
function chooseReportedResults(reported: ResultSet, sets: ResultSet[]): ResultSet[] {
  const { passed, failed } = sumCounts(sets);
  const isSuperset = passed >= reported.counts.passed && failed >= reported.counts.failed;
  if (sets.length > 0 && isSuperset && sets.every((set) => set.isComplete)) return sets;
  // A runner that is missing from the report can still fail the check.
  return reported.counts.failed === 0 ? [reported, ...sets.filter(({ counts }) => counts.failed > 0)] : [reported];
}

function hasGenericTestResult(logPath: string): boolean {
  using log = new StoredLog(logPath);
  return log.readPlainTextBlocks().some((text) => GENERIC_TEST_RESULT_PATTERN.test(text));
}
