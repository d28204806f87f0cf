import {
  Circle,
  CircleCheck,
  CircleDot,
  CircleMinus,
  CircleSlash,
  Eye,
  GitBranch,
  GitCommitHorizontal,
  GitMerge,
  Import,
  Shield,
  ShieldAlert,
  ShieldCheck,
  ShieldQuestionMark,
  ThumbsUp,
  Trash2,
  TriangleAlert,
  Undo2,
} from "lucide-preact";
import type {
  EvidenceSummary,
  MergeStatus,
  ReviewStatus,
  TaskState,
  TaskSummary,
} from "../../../src/domain/task/tasks.ts";
import type { VerificationStatus } from "../../../src/domain/verification/verification.ts";
import type { Appearance } from "../../components/appearance.ts";

export const TASK_STATES: Record<TaskState, Appearance> = {
  in_progress: { label: "In progress", icon: CircleDot, tone: "accent" },
  ready: { label: "Ready", icon: Circle, tone: "muted" },
  blocked: { label: "Blocked", icon: CircleMinus, tone: "warning" },
  done: { label: "Done", icon: CircleCheck, tone: "good" },
  cancelled: { label: "Cancelled", icon: CircleSlash, tone: "muted" },
  deleted: { label: "Deleted", icon: Trash2, tone: "muted" },
};

export const PROOF_LEVELS: Record<EvidenceSummary["level"], Appearance> = {
  required: { label: "Checks pass", icon: Shield, tone: "muted" },
  checked: { label: "Checked", icon: Shield, tone: "muted" },
  unvalidated: { label: "Unvalidated", icon: ShieldAlert, tone: "warning" },
  imported: { label: "Imported", icon: Import, tone: "muted" },
};

/** Only `fail_to_pass` has the icon and tone of success. */
export const VERIFICATIONS: Record<VerificationStatus, Appearance> = {
  fail_to_pass: { label: "Verified", icon: ShieldCheck, tone: "good" },
  pass_to_pass: { label: "Tests pass anyway", icon: ShieldAlert, tone: "warning" },
  untested: { label: "Untested", icon: ShieldAlert, tone: "warning" },
  inconclusive: { label: "Inconclusive", icon: ShieldQuestionMark, tone: "warning" },
  not_applicable: { label: "No source change", icon: Shield, tone: "muted" },
};

export const REVIEW_STATUSES: Record<ReviewStatus, Appearance> = {
  pending: { label: "Needs review", icon: Eye, tone: "warning" },
  approved: { label: "Approved", icon: ThumbsUp, tone: "good" },
  changes_requested: { label: "Changes requested", icon: Undo2, tone: "warning" },
};

export const MERGE_STATUSES: Record<MergeStatus, Appearance> = {
  uncommitted: { label: "Uncommitted", icon: GitCommitHorizontal, tone: "accent" },
  unmerged: { label: "Unmerged", icon: GitBranch, tone: "accent" },
  merged: { label: "Merged", icon: GitMerge, tone: "violet" },
  missing: { label: "Work missing", icon: TriangleAlert, tone: "bad" },
};

/** The verification status if the checks passed and there is one, and otherwise the evidence level. */
export function getProofAppearance(level: EvidenceSummary["level"], status?: VerificationStatus | null): Appearance {
  return (level !== "unvalidated" && status && VERIFICATIONS[status]) || PROOF_LEVELS[level];
}

export const PRIORITIES: Record<string, string> = {
  0: "P0 Critical",
  1: "P1 High",
  2: "P2 Medium",
  3: "P3 Low",
  4: "P4 Backlog",
};

/** A task that was finished without proof never has the icon or tone of success. */
export function getTaskAppearance({ state, evidence }: Pick<TaskSummary, "state" | "evidence">): Appearance {
  return state === "done" && evidence?.level === "unvalidated"
    ? { ...PROOF_LEVELS.unvalidated, label: "Done without proof" }
    : TASK_STATES[state];
}
