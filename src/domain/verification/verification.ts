import { truncateToLine } from "../../text/format.ts";

const MAX_SUMMARY_TESTS = 10;

/** `strict` also rejects `untested`. `off` skips the baseline run. */
export const VERIFICATION_MODES = ["default", "strict", "off"] as const;
export type VerificationMode = typeof VERIFICATION_MODES[number];

export const VERIFICATION_STATUSES = [
  "fail_to_pass",
  "pass_to_pass",
  "untested",
  "not_applicable",
  "inconclusive",
] as const;
export type VerificationStatus = typeof VERIFICATION_STATUSES[number];

/** The errors of `task done` that a justification lifts, in the order in which they apply. */
export const REJECTION_CODES = ["no_changes", "tests_weakened", "tests_ineffective", "tests_missing"] as const;
export type RejectionCode = typeof REJECTION_CODES[number];

/** Only `fail_to_pass` is labelled "verified". No other label contains that word. */
export const VERIFICATION_LABELS: Record<VerificationStatus, string> = {
  fail_to_pass: "verified",
  pass_to_pass: "tests pass without the change",
  untested: "untested",
  not_applicable: "no source change",
  inconclusive: "inconclusive",
};

/** Whether the tests distinguish the code with the source change from the code without it. */
export interface Verification {
  status: VerificationStatus;
  /**
   * For `fail_to_pass`, the names of the tests or checks that fail without the source change. For `pass_to_pass`, the
   * names of the new and changed tests. Otherwise empty.
   */
  tests: string[];
  /** The cause of status, as sentences. For `inconclusive` it also states what would help. */
  reason: string;
}

export const WEAKENING_KINDS = ["deleted", "skipped", "filtered", "added_skipped"] as const;

/** A test that ran at the base and no longer runs, or a new test that never runs. */
export interface WeakenedTest {
  /** Equals file if the file's tests cannot be named. */
  name: string;
  file: string | null;
  kind: typeof WEAKENING_KINDS[number];
}

/** An assertion of an existing test that the change modified or removed. */
export interface ChangedAssertion {
  file: string;
  /** The name of the enclosing test, if there is one. */
  test: string | null;
  /** The 1-based line in the base version of file. */
  line: number;
  before: string;
  /** Null if the assertion was removed. */
  after: string | null;
}

export interface Justification {
  text: string;
  /** The rejections that applied. Empty if the task would have been accepted without text. */
  lifted: RejectionCode[];
}

/** The fields that `task done` and `ci --base` add to evidence. */
export interface VerificationEvidence {
  verification: Verification;
  justification: Justification | null;
  weakened_tests: WeakenedTest[];
  changed_assertions: ChangedAssertion[];
}

const WEAKENING_LABELS: Record<WeakenedTest["kind"], string> = {
  deleted: "deleted",
  skipped: "skipped",
  filtered: "filtered out",
  added_skipped: "added already skipped",
};

export function formatWeakenedTest({ name, file, kind }: WeakenedTest): string {
  return `${truncateToLine(name, 200)} (${WEAKENING_LABELS[kind]}${file && file !== name ? `, ${file}` : ""})`;
}

export function formatChangedAssertion({ file, line, before, after }: ChangedAssertion): string {
  return `${file}:${line}: ${before} → ${after ?? "removed"}`;
}

/** Returns the part of evidence that a task stores and lists show. */
export function summarizeVerification(
  { verification, justification }: Partial<VerificationEvidence>,
): { verification?: Verification; justification?: Justification } {
  return {
    ...verification && { verification: { ...verification, tests: verification.tests.slice(0, MAX_SUMMARY_TESTS) } },
    ...justification && { justification: { ...justification, text: truncateToLine(justification.text, 200) } },
  };
}
