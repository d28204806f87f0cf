import { getTestKey, type TestResult } from "../../checks/results/test_results.ts";
import type {
  Verification,
  VerificationEvidence,
  VerificationMode,
  WeakenedTest,
} from "../../domain/verification/verification.ts";
import { buildBaseReplacements, type Change } from "../../system/content/change.ts";
import { formatList } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import { BaselineRun } from "./baseline.ts";
import { analyzeChange, type ChangeAnalysis } from "./change/analysis.ts";
import { listChangedAssertions } from "./change/changed_assertions.ts";
import { canContainFix } from "./change/manifests.ts";
import { hasSameTokens } from "./change/source_changes.ts";
import { formatTestName, matchesResult } from "./change/test_inventory.ts";
import type { PassedCheck } from "./passed_check.ts";
import { InterruptedRunError, type ScratchContext, type ScratchOptions, ScratchRunner } from "./scratch_runner.ts";
import { WeakeningDetector } from "./weakened_tests.ts";

const MAX_LISTED_TESTS = 100;

export interface VerificationRequest extends Omit<ScratchOptions, "sourcePaths"> {
  change: Change;
  checks: PassedCheck[];
  /** If set, nothing runs, and this is the reason of `inconclusive` for a change to the source. */
  skipReason: string | undefined;
  /** Whether to skip the baseline run if tests are weakened, because the change is then rejected whatever it shows. */
  stopsIfWeakened: boolean;
}

export interface VerificationResult extends Omit<VerificationEvidence, "justification"> {
  /** The results of the tests that ran without the source change. */
  baseResults: TestResult[];
  /** True if stopsIfWeakened applied. */
  isPartial: boolean;
  hasRunCommands: boolean;
}

/** Determines whether the checks' tests prove request.change, and whether it weakens them. Uses no store. */
export async function verifyChange(context: ScratchContext, request: VerificationRequest): Promise<VerificationResult> {
  const { change, checks, scan, skipReason } = request;
  const reportedPaths = new Set(checks.flatMap(({ results }) => results.tests.flatMap(({ file }) => file ?? [])));
  const analysis = await analyzeChange(change, scan.root, checks.map(({ spec }) => spec), reportedPaths);
  const { before, after, renames, sourceFiles } = analysis;
  await using runner = new ScratchRunner(context, { ...request, sourcePaths: sourceFiles.map(({ path }) => path) });
  const detector = new WeakeningDetector(analysis, checks);
  let weakenedTests = detector.listEvidentWeakenings();
  let baseResults: TestResult[] = [];
  const isStopped = (): boolean => request.stopsIfWeakened && weakenedTests.length > 0;
  let verification: Verification;
  try {
    if (!skipReason && !isStopped() && detector.needsBaseResults) {
      weakenedTests = [...weakenedTests, ...await findLostTests(runner, change, checks, detector)];
    }
    const evident = findEvidentVerification(analysis, isStopped() ? "Tests are weakened." : skipReason);
    if (evident) verification = evident;
    else {
      const baseline = new BaselineRun(runner, analysis, scan.root);
      baseResults = baseline.results;
      verification = await baseline.findProof(checks) ?? explainMissingProof(analysis, checks, baseline);
    }
  } catch (error) {
    if (!(error instanceof InterruptedRunError)) throw error;
    verification = createVerification("inconclusive", error.message);
  }
  return {
    verification: {
      status: verification.status,
      tests: verification.tests.slice(0, MAX_LISTED_TESTS),
      reason: maskSecrets(verification.reason),
    },
    weakened_tests: [...Map.groupBy(weakenedTests, getTestKey).values()].map(([test]) => test).slice(
      0,
      MAX_LISTED_TESTS,
    ),
    changed_assertions: listChangedAssertions(before, after, analysis, renames),
    baseResults,
    isPartial: isStopped(),
    hasRunCommands: runner.hasStarted,
  };
}

export function findSkipReason(mode: VerificationMode, hasPassed: boolean, checks: PassedCheck[]): string | undefined {
  if (mode === "off") return "The baseline run is off. `istok project config verification default` turns it on.";
  if (!hasPassed) return "The checks have not passed, so no test ran without the change.";
  return checks.length === 0 ? "A command that holds a secret is not repeated. Add it as a required check." : undefined;
}

async function findLostTests(
  runner: ScratchRunner,
  change: Change,
  checks: PassedCheck[],
  detector: WeakeningDetector,
): Promise<WeakenedTest[]> {
  const base = { description: "before the change", replacements: buildBaseReplacements(change) };
  const lostTests: WeakenedTest[][] = [];
  // Another command may be new, so that it says nothing about what ran at the base.
  const requiredChecks = checks.filter(({ isRequired }) => isRequired);
  for (const check of requiredChecks.length > 0 ? requiredChecks : checks) {
    lostTests.push(detector.listLostTests(check, await runner.run(base, check, check.spec)));
  }
  return lostTests.flat();
}

/** Returns the verification if no baseline run is needed or possible. */
function findEvidentVerification(analysis: ChangeAnalysis, skipReason: string | undefined): Verification | undefined {
  const { files, sourceFiles, inseparableFiles } = analysis;
  const hasTestChanges = analysis.changedTests.length > 0 || analysis.newTestDataPaths.length > 0;
  if (files.length === 0) return createVerification("not_applicable", "No file changed.");
  if (sourceFiles.length === 0) {
    const manifests = formatPaths(files.filter(canContainFix));
    if (!manifests) return createVerification("not_applicable", "Only tests, docs or their configuration changed.");
    return hasTestChanges
      ? createDependencyVerification(manifests)
      : createVerification("untested", `Only dependencies or build settings changed (${manifests}), and no test did.`);
  }
  if (skipReason) return createVerification("inconclusive", skipReason);
  if (!hasTestChanges && inseparableFiles.length === 0 && sourceFiles.every(hasSameTokens)) {
    return createVerification("untested", "Only comments and formatting changed in the source, and no test changed.");
  }
  const unavailableFiles = files.filter(({ role, before, oldContent }) => role === "source" && before && !oldContent);
  if (unavailableFiles.length === 0) return undefined;
  return createVerification(
    "inconclusive",
    `The previous content of ${
      formatPaths(unavailableFiles)
    } is too large or was not kept. Commit it before the claim.`,
  );
}

function explainMissingProof(analysis: ChangeAnalysis, checks: PassedCheck[], baseline: BaselineRun): Verification {
  const { changedTests, newTestDataPaths, inseparableFiles, renames, files } = analysis;
  const { leaks, objections, hasPassingChangedTests } = baseline;
  if (leaks.size > 0) {
    return createVerification(
      "inconclusive",
      `The tests may not have used the code in the scratch checkout: ${formatList([...leaks], 3)}.`,
    );
  }
  // An unrelated test that is flaky, or that cannot run in a scratch checkout, says nothing about the changed ones.
  if (objections.length > 0 && !hasPassingChangedTests) {
    const { status, reason } = objections.find(({ status }) => status === "inconclusive") ?? objections[0];
    return createVerification(status, reason);
  }
  if (inseparableFiles.length > 0) {
    return createVerification(
      "inconclusive",
      `The changed doctests or tests in ${
        formatPaths(inseparableFiles)
      } cannot be separated from its source. A test in a file of its own can be verified.`,
    );
  }
  if (changedTests.length === 0 && newTestDataPaths.length === 0) {
    return createVerification("untested", "No test changed, and the checks also pass without the source change.");
  }
  const testChecks = checks.filter(({ counts }) => counts);
  const results = testChecks.flatMap(({ results }) => results.tests);
  const resultFiles = new Set(results.map(({ file }) => file));
  const canTellUnusedFiles = testChecks.length === checks.length && checks.every(({ results }) => results.complete) &&
    !resultFiles.has(null);
  const runningTests = changedTests.filter((test) =>
    !canTellUnusedFiles || resultFiles.has(test.path) || results.some((result) => matchesResult(test, result))
  );
  if (runningTests.length === 0 && changedTests.length > 0) {
    return createVerification("untested", `No check runs the changed tests in ${formatPaths(changedTests)}.`);
  }
  // The baseline gave these tests the old names, so they might have failed as written.
  const ineffectiveTests = runningTests.filter(({ tokens }) => !tokens.some(({ text }) => renames.has(text)));
  if (ineffectiveTests.length === 0 && runningTests.length > 0) {
    return createVerification(
      "untested",
      "The changed tests tell the old code from the new only by renamed identifiers.",
    );
  }
  const manifests = formatPaths(files.filter(canContainFix));
  if (manifests) return createDependencyVerification(manifests);
  return {
    status: "pass_to_pass",
    tests: ineffectiveTests.length > 0
      ? ineffectiveTests.map((test) => maskSecrets(formatTestName(test)))
      : newTestDataPaths,
    reason: `Every new or changed test also passes without the change to ${formatPaths(analysis.sourceFiles)}.`,
  };
}

function createDependencyVerification(manifests: string): Verification {
  return createVerification(
    "inconclusive",
    `The tests may depend on the change to ${manifests}, but a baseline run can use only the installed dependencies. Run them once with the old ones.`,
  );
}

function createVerification(status: Verification["status"], reason: string): Verification {
  return { status, tests: [], reason };
}

function formatPaths(items: { path: string }[]): string {
  return formatList([...new Set(items.map(({ path }) => path))], 5);
}
