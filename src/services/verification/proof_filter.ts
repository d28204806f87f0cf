import { isFileCovered } from "../../checks/results/base_status.ts";
import { getTestKey, type TestResult } from "../../checks/results/test_results.ts";
import type { CheckResult } from "../../checks/run_check.ts";
import type { Verification } from "../../domain/verification/verification.ts";
import { formatList } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import type { ChangeAnalysis } from "./change/analysis.ts";
import { isTextInspection } from "./change/check_scripts.ts";
import { isCodePath } from "./change/file_roles.ts";
import { listRemovedDependencies } from "./change/manifests.ts";
import { hasSameTokens, isPureMove } from "./change/source_changes.ts";
import { findSourceReaders } from "./change/source_readers.ts";
import { formatTestName, type LocatedTest, matchesResult } from "./change/test_inventory.ts";
import type { PassedCheck } from "./passed_check.ts";

/** Why a failure without the source change is no proof, and the status if nothing else is. */
export type Objection = Pick<Verification, "reason"> & { status: "inconclusive" | "untested" };

/** Errors that a call with a different name, location or signature causes. */
const INTERFACE_ERROR =
  /\b(?:ImportError|ModuleNotFoundError|AttributeError|NameError|ReferenceError|NoMethodError)\b|\bTypeError: .*(?:is not a (?:function|constructor)|argument)|Cannot find module/;
const MISSING_DEPENDENCY_LINE =
  /^.*(?:[Cc]annot find (?:module|package)|No module named|no required module|missing go\.sum entry|unresolved import|undeclared crate|unlinked crate|not a dependency|[Ff]ailed to (?:resolve|load)).*$/gm;

/** Decides whether a failure without the source change can show that the change alters behavior. */
export class ProofFilter {
  readonly #sourceReaders: LocatedTest[];

  constructor(private readonly analysis: ChangeAnalysis, private readonly checkout: string) {
    this.#sourceReaders = findSourceReaders(analysis.files, analysis.after, analysis.changedTests);
  }

  /** `failure` is one of `result`'s failed tests, or undefined for a check that failed without naming any. */
  findObjection(check: PassedCheck, result: CheckResult, failure: TestResult | undefined): Objection | undefined {
    const { sourceFiles, inseparableFiles, files, areTestsOnlyAdapted } = this.analysis;
    const subject = `"${failure?.name ?? check.name}"`;
    const createObjection = (reason: string): Objection => ({ status: "inconclusive", reason });
    const isNamed = !!failure && !failure.scope;
    const output = failure?.error ?? result.excerpt;

    const readers = this.#sourceReaders.filter((test) => !failure || isTestCovered(failure, test));
    const codePaths = sourceFiles.map(({ path }) => path).filter(isCodePath);
    if (readers.length > 0 || (!check.isRequired && isTextInspection(check.spec, this.checkout, codePaths))) {
      const names = readers.length > 0
        ? formatList(readers.map((test) => `"${maskSecrets(formatTestName(test))}"`), 3)
        : subject;
      return createObjection(
        `${names} reads the text of a changed source file. A test that calls the code would prove it.`,
      );
    }
    if (sourceFiles.every(hasSameTokens)) {
      return createObjection(
        `${subject} fails without the change, but only comments and formatting changed in the source, so it may depend on the source's text.`,
      );
    }
    const isFlaky = check.flakyResults.some(({ tests }) =>
      !isNamed || !tests.some(({ status }) => status === "failed") ||
      tests.some((test) => test.status === "failed" && getTestKey(test) === getTestKey(failure))
    );
    if (isFlaky) return createFlakyObjection(subject);
    if (inseparableFiles.some(({ path }) => failure?.file === path || failure?.name.includes(path))) {
      return createObjection(`${subject} changed, and cannot be separated from the source in its file.`);
    }
    const missingLines = output.match(MISSING_DEPENDENCY_LINE)?.join("\n").match(/[@\w][\w./-]*\w/g) ?? [];
    const dependency = files.flatMap(listRemovedDependencies).find((name) =>
      missingLines.some((word) => word === name || word.startsWith(`${name}/`) || word === name.replaceAll("-", "_"))
    );
    if (dependency) {
      return createObjection(`The old code needs the dependency ${dependency}, which the change removes.`);
    }
    const isInterfaceError = !isNamed || INTERFACE_ERROR.test(output);
    if (isInterfaceError && (areTestsOnlyAdapted || isPureMove(sourceFiles))) {
      return {
        status: "untested",
        reason: "The tests only follow new names, locations or signatures, and assert nothing new about behavior.",
      };
    }
    return undefined;
  }
}

export function createFlakyObjection(subject: string): Objection {
  const reason =
    `${subject} both passed and failed on the same files. A flaky test is no proof: make it deterministic.`;
  return { status: "inconclusive", reason };
}

export function isTestCovered(failure: TestResult, test: LocatedTest): boolean {
  return isFileCovered(failure, test.path) || matchesResult(test, failure) ||
    (failure.file === test.path && failure.name.split(/ > |\//)[0] === test.name);
}
