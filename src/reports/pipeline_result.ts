import type { ErrorReport } from "../base/errors.ts";
import type { TestResult, TestStatus } from "../checks/results/test_results.ts";
import type { Evidence } from "../domain/evidence/evidence.ts";
import type { Validation } from "../domain/evidence/validations.ts";
import type { Execution } from "../domain/run/executions.ts";

/** The result of one `istok ci` invocation. */
export interface PipelineResult {
  /** True if every command passed, and there is no rejection. */
  passed: boolean;
  /** The fingerprint of the source files when the first command started. */
  fingerprint: string;
  commit: string | null;
  /** The URL of this job on the CI service. */
  url: string | null;
  evidence: Evidence;
  executions: Execution[];
  validations: Validation[];
  /** With `--base`: the merge base that the change was verified against. */
  base_commit?: string;
  /** With `--base`: the error that `task done` would have returned although every command passed, or null. */
  rejection?: ErrorReport | null;
}

/** The tests of one command. */
export interface ReportedTests {
  name: string;
  tests: (TestResult & { base_status: TestStatus | null })[];
}

/** Pairs each execution with its validation, which is undefined if the command could not start or was stopped. */
export function pairExecutionsWithValidations(
  { executions, validations }: PipelineResult,
): [Execution, Validation | undefined][] {
  return executions.map((
    execution,
  ) => [execution, validations.find(({ execution_id }) => execution_id === execution.id)]);
}
