import type { Evidence } from "../evidence/evidence.ts";

/** The reasons to look at completed work. Under `review flagged`, those with `needsReview` make the review pending. */
export const REVIEW_FLAGS = {
  override: { risk: 100, needsReview: true, label: "checks overridden" },
  tests_weakened: { risk: 60, needsReview: false, label: "tests weakened" },
  justification: { risk: 50, needsReview: true, label: "justified" },
  check_scripts_changed: { risk: 40, needsReview: false, label: "check scripts changed" },
  untested: { risk: 30, needsReview: true, label: "untested" },
  inconclusive: { risk: 25, needsReview: true, label: "inconclusive" },
  unverified_criteria: { risk: 20, needsReview: true, label: "unverified criteria" },
  assertions_changed: { risk: 15, needsReview: false, label: "assertions changed" },
  /** Only for dispatched work, where an edit to the docs or tests alone would otherwise finish any task. */
  no_source_change: { risk: 12, needsReview: true, label: "no source changed" },
  changes_requested: { risk: 10, needsReview: true, label: "changes were requested" },
} as const;
export type ReviewFlag = keyof typeof REVIEW_FLAGS;

/** Dispatched work with one of these flags is not proven, so it needs review even under `review never`. */
export const UNPROVEN_FLAGS: readonly ReviewFlag[] = [
  "override",
  "tests_weakened",
  "justification",
  "check_scripts_changed",
  "untested",
  "inconclusive",
];

/** The size of a change adds less risk than any flag, so that it only orders tasks with equal flags. */
const MAX_SIZE_RISK = 4;

/** Returns the flags that apply, riskiest first. */
export function computeReviewFlags(
  evidence: Evidence,
  followsRequestedChanges: boolean,
  isDispatched: boolean = false,
): ReviewFlag[] {
  const status = evidence.verification?.status;
  const applies: Record<ReviewFlag, unknown> = {
    override: evidence.override_reason,
    tests_weakened: evidence.weakened_tests?.length,
    justification: evidence.justification,
    check_scripts_changed: evidence.changed_check_scripts.length,
    untested: status === "untested",
    inconclusive: status === "inconclusive",
    unverified_criteria: evidence.criteria?.some(({ status }) => status !== "verified"),
    assertions_changed: evidence.changed_assertions?.length,
    no_source_change: isDispatched && status === "not_applicable",
    changes_requested: followsRequestedChanges,
  };
  return (Object.keys(REVIEW_FLAGS) as ReviewFlag[]).filter((flag) => applies[flag]);
}

export function computeReviewRisk(flags: ReviewFlag[], changedFileCount: number): number {
  const sizeRisk = Math.min(MAX_SIZE_RISK, Math.floor(Math.log2(changedFileCount || 1)));
  return flags.reduce((risk, flag) => risk + REVIEW_FLAGS[flag].risk, sizeRisk);
}

export function formatReviewFlags(flags: ReviewFlag[]): string {
  return flags.map((flag) => REVIEW_FLAGS[flag].label).join(", ");
}
