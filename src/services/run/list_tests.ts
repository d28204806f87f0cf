import { createBaseStatusLookup } from "../../checks/results/base_status.ts";
import { loadTestResults } from "../../checks/results/storage.ts";
import type { TestResult, TestStatus } from "../../checks/results/test_results.ts";
import { getLatestResults, listValidations } from "../../domain/evidence/validations.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface RunTest extends TestResult {
  /** The status without the run's source change, or null if the test did not run there. */
  base_status: TestStatus | null;
}

export interface RunTests {
  tests: RunTest[];
  /** False if a command ran tests that are not in `tests`, or did not finish. */
  complete: boolean;
}

const STATUS_ORDER: TestStatus[] = ["failed", "skipped", "passed"];

/** Returns the tests of the latest result of each command that run runId validated, failed ones first. */
export async function loadRunTests(context: ServiceContext, runId: string): Promise<RunTests> {
  const validations = [...getLatestResults(await context.read((tx) => listValidations(tx, runId))).values()];
  const results = await Promise.all(
    validations.filter(({ tests }) => tests)
      .map(({ execution_id }) => loadTestResults(context.paths.getLogPath(runId, execution_id!))),
  );
  const baseResults = await loadTestResults(context.paths.getBaselineResultsPath(runId));
  const getBaseStatus = createBaseStatusLookup(baseResults?.tests ?? []);
  const tests = results.flatMap((result) => result?.tests ?? []).map((test): RunTest => ({
    ...test,
    base_status: getBaseStatus(test),
  }));
  return {
    tests: tests.sort((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status)),
    complete: results.length > 0 && results.every((result) => result?.complete),
  };
}
