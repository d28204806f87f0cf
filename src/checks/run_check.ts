import { formatDuration } from "../base/time.ts";
import { type CommandSpec, resolveWorkingDirectory } from "./command.ts";
import { expandShellArgv, findVacuousScriptReason } from "./policy/policy.ts";
import { FALLBACK_REASON } from "./policy/vacuous.ts";
import { CheckoutFiles } from "./results/checkout_files.ts";
import { readFailureExcerpt } from "./results/excerpt.ts";
import { formatFailedTests } from "./results/failure_summary.ts";
import { saveTestResults } from "./results/storage.ts";
import { formatTestCounts, type TestCounts, type TestResults } from "./results/test_results.ts";
import { type CommandOptions, type CommandResult, FAILURE_EXCERPT_BYTES, runCommand } from "./run_command.ts";
import type { CollectedResults } from "./runners/collector.ts";

export interface Verdict {
  status: "passed" | "failed";
  summary: string;
}

export interface CheckResult extends CommandResult {
  /** Null if no runner reported results, or if verdict is null. */
  tests: TestCounts | null;
  /** Each test by name. It is empty and incomplete if tests is null. `loadTestResults(logPath)` returns it later. */
  results: TestResults;
  /** Why the results would be no pass even if every test had passed, such as a focused test. */
  problem?: string;
  /** Null if the command was cancelled or did not start, which says nothing about the code. */
  verdict: Verdict | null;
}

/** Runs spec, and derives a verdict from its exit code and its test results. */
export async function runCheck(spec: CommandSpec, options: CommandOptions): Promise<CheckResult> {
  const { ResultCollector } = await import("./runners/collector.ts");
  const files = new CheckoutFiles(options.checkout, resolveWorkingDirectory(options.checkout, spec.cwd));
  const vacuousReason = findVacuousScriptReason(spec.argv, spec.shell, files);
  using collector = new ResultCollector(expandShellArgv(spec.argv, spec.shell), spec.env, spec.reports ?? [], files);
  const result = await runCommand({ ...spec, env: { ...spec.env, ...collector.environment } }, {
    ...options,
    createOutputFilter: (secrets) => collector.createOutputFilter(secrets),
  });
  if (result.ending === "cancelled" || result.ending === "not_started") {
    return { ...result, tests: null, results: { tests: [], complete: false }, verdict: null };
  }

  const collected = await collector.finish(result);
  const { counts, results } = collected;
  if (counts) await saveTestResults(result.logPath, results);
  const verdict = computeVerdict(result, collected, vacuousReason);
  return {
    ...result,
    excerpt: buildExcerpt(result, collected),
    tests: counts,
    results,
    problem: collected.problem,
    verdict,
  };
}

function computeVerdict(
  { ending, exitCode, durationMs }: CommandResult,
  { counts, results, problem }: CollectedResults,
  vacuousReason: string | undefined,
): Verdict {
  const createFailure = (summary: string): Verdict => ({ status: "failed", summary });
  const description = counts && !counts.partial && counts.total > 0 ? formatTestCounts(counts) : undefined;
  if (ending === "timed_out") return createFailure(`timed out after ${formatDuration(durationMs)}`);
  if (exitCode !== 0) return createFailure(`exit code ${exitCode}${description ? `, ${description}` : ""}`);
  if (counts?.failed) return createFailure(`${description ?? "tests failed"}, though it exited with 0`);
  if (problem) return createFailure(problem);
  if (counts?.total === 0) return createFailure("no tests ran, and zero tests are not a pass");
  // Complete results make up for an exit code that a pipe or a later command hides, but not for `|| true`.
  if (vacuousReason && (vacuousReason === FALLBACK_REASON || !results.complete)) {
    return createFailure(`its script cannot fail, because ${vacuousReason}`);
  }
  return { status: "passed", summary: description ?? "exit code 0" };
}

function buildExcerpt({ excerpt, ending, logPath }: CommandResult, collected: CollectedResults): string {
  if (!collected.counts?.failed || ending !== "exited") return excerpt;
  return collected.hasAllErrors
    ? formatFailedTests(collected.results.tests, FAILURE_EXCERPT_BYTES)
    : readFailureExcerpt(logPath, FAILURE_EXCERPT_BYTES);
}
