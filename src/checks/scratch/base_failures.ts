/** Lets a check pass although tests fail, if exactly those tests already failed in the same way without the change. */
import { pluralize } from "../../text/format.ts";
import type { CommandSpec } from "../command.ts";
import { formatFailedTests } from "../results/failure_summary.ts";
import type { TestResult, TestResults } from "../results/test_results.ts";
import { type CheckResult, runCheck } from "../run_check.ts";
import { FAILURE_EXCERPT_BYTES } from "../run_command.ts";
import type { ScratchCheckout } from "./scratch_checkout.ts";

/**
 * Returns result with a passing verdict if every failed test also fails in the results that loadBaseResults gives.
 * It calls loadBaseResults only if the failure can be attributed to single tests.
 */
export async function allowBaseFailures(
  result: CheckResult,
  loadBaseResults: () => Promise<TestResults | undefined>,
): Promise<CheckResult> {
  const { verdict, results, ending, problem } = result;
  if (verdict?.status !== "failed") return result;
  const withSummary = (suffix: string): CheckResult => ({
    ...result,
    verdict: { ...verdict, summary: `${verdict.summary}; ${suffix}` },
  });
  const failedTests = results.tests.filter(({ status }) => status === "failed");
  const passedCount = results.tests.filter(({ status }) => status === "passed").length;
  if (ending !== "exited" || problem || failedTests.length === 0) return result;
  if (!results.complete || passedCount === 0) return withSummary("not every test ran, so no failure is allowed");

  const baseResults = await loadBaseResults();
  if (!baseResults) return withSummary("the tests could not be run at the base, so no failure is allowed");
  const baseFailures = Map.groupBy(baseResults.tests.filter(({ status }) => status === "failed"), getFailureKey);
  // Each failure at the base accounts for one failure, since names can repeat.
  const newFailures = failedTests.filter((test) => !baseFailures.get(getFailureKey(test))?.pop());
  if (newFailures.length > 0) {
    return {
      ...withSummary(`${newFailures.length} of the failures did not occur at the base`),
      excerpt: formatFailedTests(newFailures, FAILURE_EXCERPT_BYTES),
    };
  }
  const summary = `${pluralize(passedCount, "test")} passed; ${failedTests.length} failed as at the base`;
  return { ...result, excerpt: summary, verdict: { status: "passed", summary } };
}

/** Runs spec on the files that scratch was synced to. Returns undefined if the results do not describe those files. */
export async function runAtBase(
  scratch: ScratchCheckout,
  spec: CommandSpec,
  { logPath, signal }: { logPath: string; signal: AbortSignal | undefined },
): Promise<TestResults | undefined> {
  const { ending, results } = await runCheck(scratch.redirectCommand(spec), {
    checkout: scratch.root,
    logPath,
    signal,
  });
  return ending === "exited" && scratch.findLeaks().length === 0 ? results : undefined;
}

/**
 * Includes the first line of the error, so that a test which fails only because it is in a scratch checkout does not
 * excuse another failure. Paths, addresses and durations differ between runs, and are removed.
 */
function getFailureKey({ file, name, error = "" }: TestResult): string {
  const firstLine = error.trim().split("\n", 1)[0]
    .replace(/(?:file:\/\/)?\/[^\s"'`():]+/g, "")
    .replace(/\b0x[\da-f]+\b|\b[\da-f-]{12,}\b|\d{4,}|\d+(?:\.\d+)?\s?m?s\b|:\d+/gi, "");
  return JSON.stringify([file, name, firstLine]);
}
