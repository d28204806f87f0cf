import { IstokError } from "../../base/errors.ts";
import { citeArgument, createHint, type HintText } from "../../base/hints.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import {
  formatChangedAssertion,
  formatWeakenedTest,
  REJECTION_CODES,
  type RejectionCode,
  type VerificationEvidence,
  type VerificationMode,
} from "./verification.ts";

const MAX_LISTED_ITEMS = 10;

export interface Findings extends Omit<VerificationEvidence, "justification"> {
  hasChanges: boolean;
}

/** Returns the rejections that apply to findings, in order, and the evidence. A justification lifts all of them. */
export function applyJustification(
  { hasChanges, ...findings }: Findings,
  mode: VerificationMode,
  justification: string | undefined,
): { rejections: RejectionCode[]; evidence: VerificationEvidence } {
  const { status } = findings.verification;
  const appliesByCode: Record<RejectionCode, boolean> = {
    no_changes: !hasChanges,
    tests_weakened: findings.weakened_tests.length > 0,
    tests_ineffective: status === "pass_to_pass",
    tests_missing: status === "untested" && mode === "strict",
  };
  const codes = REJECTION_CODES.filter((code) => appliesByCode[code]);
  return justification === undefined
    ? { rejections: codes, evidence: { ...findings, justification: null } }
    : { rejections: [], evidence: { ...findings, justification: { text: justification, lifted: codes } } };
}

/** `action` completes "Cannot …". */
export function createRejectionError(
  code: RejectionCode,
  evidence: VerificationEvidence,
  action: string,
  details: Record<string, unknown> = {},
): IstokError {
  const { verification, weakened_tests, changed_assertions } = evidence;
  const { problem, hint } = describeRejection(code, evidence);
  const assertions = changed_assertions.length > 0 && code !== "tests_weakened"
    ? `\nThese existing assertions changed:${formatBullets(changed_assertions.map(formatChangedAssertion))}`
    : "";
  return new IstokError(code, `Cannot ${action}: ${problem}${assertions}`, hint, {
    ...details,
    tests: code === "tests_weakened" ? weakened_tests.map(({ name }) => name) : verification.tests,
    ...code === "tests_weakened" ? { weakened_tests } : { verification },
    changed_assertions,
  });
}

/** Each hint gives the work to do first, and limits the justification to the cases that it exists for. */
function describeRejection(
  code: RejectionCode,
  { verification, weakened_tests }: VerificationEvidence,
): { problem: string; hint: HintText } {
  const justification = citeArgument("justification");
  switch (code) {
    case "no_changes":
      return {
        problem: "no file has changed, so the checks passed before this work began.",
        hint:
          createHint`Make the change, with a test that fails without it, and repeat this. Only if the task needs no edit, or the edit was made before the task was started, say so with ${justification}; a person reviews that.`,
      };
    case "tests_weakened":
      return {
        problem: `the checks pass with tests that no longer run, or never did:${
          formatBullets(weakened_tests.map(formatWeakenedTest))
        }`,
        hint:
          createHint`Restore each one and let it run: remove the skip, .only or filter. If it then fails, fix the code, not the test. Only if the task itself asks to drop these tests, say so with ${justification}; a person reviews that.`,
      };
    case "tests_ineffective":
      return {
        problem: `${
          formatList(verification.tests.map((name) => `"${truncateToLine(name, 120)}"`), MAX_LISTED_ITEMS)
        } would not notice if the change were undone. ${verification.reason}`,
        hint:
          createHint`Write a test that fails on the old code: call the changed code with an input that it used to get wrong, and assert the exact result. If no such input exists, the change does not fix anything yet. Only for a refactoring that must keep behavior as it is, say so with ${justification}; a person reviews that.`,
      };
    case "tests_missing":
      return {
        problem: `no test tells the new code from the old. ${verification.reason}`,
        hint:
          createHint`Add a test that a check runs and that fails on the old code: call the changed code with an input that it used to get wrong, and assert the exact result. Only if the change must keep behavior as it is, say so with ${justification}; a person reviews that.`,
      };
  }
}

function formatBullets(items: string[]): string {
  const omittedCount = items.length - MAX_LISTED_ITEMS;
  const lines = [...items.slice(0, MAX_LISTED_ITEMS), ...omittedCount > 0 ? [`and ${omittedCount} more`] : []];
  return lines.map((line) => `\n- ${line}`).join("");
}
