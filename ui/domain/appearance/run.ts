import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleSlash,
  CircleX,
  ClockAlert,
  FileDiff,
  FileMinus,
  FilePlus,
  FileSymlink,
  LoaderCircle,
  TimerOff,
  Unplug,
} from "lucide-preact";
import type { CheckState } from "../../../src/domain/evidence/check_state.ts";
import type { Validation } from "../../../src/domain/evidence/validations.ts";
import type { ExecutionStatus } from "../../../src/domain/run/executions.ts";
import type { RunStatus, RunSummary } from "../../../src/domain/run/runs.ts";
import type { FilePatch } from "../../../src/system/content/patch.ts";
import type { Appearance } from "../../components/appearance.ts";
import { PROOF_LEVELS } from "./task.ts";

export const RUN_STATUSES: Record<RunStatus | "stale", Appearance> = {
  running: { label: "Running", icon: LoaderCircle, tone: "accent" },
  stale: { label: "Stale", icon: ClockAlert, tone: "warning" },
  succeeded: { label: "Succeeded", icon: CircleCheck, tone: "good" },
  failed: { label: "Failed", icon: CircleX, tone: "bad" },
  blocked: { label: "Blocked", icon: CircleMinus, tone: "warning" },
  cancelled: { label: "Cancelled", icon: CircleSlash, tone: "muted" },
  abandoned: { label: "Abandoned", icon: Unplug, tone: "muted" },
};

/** The appearance of each execution status, validation status and check state. */
export const RESULTS: Record<ExecutionStatus | Validation["status"] | CheckState["status"], Appearance> = {
  ...RUN_STATUSES,
  passed: { ...RUN_STATUSES.succeeded, label: "Passed" },
  void: { label: "Void", icon: CircleMinus, tone: "warning" },
  dismissed: { label: "Dismissed", icon: CircleSlash, tone: "muted" },
  missing: { label: "Not run", icon: CircleDashed, tone: "muted" },
  timed_out: { label: "Timed out", icon: TimerOff, tone: "bad" },
  interrupted: { label: "Interrupted", icon: Unplug, tone: "warning" },
  not_started: { label: "Could not start", icon: CircleX, tone: "bad" },
};

export const FILE_CHANGES: Record<FilePatch["change"], Appearance> = {
  renamed: { label: "Renamed", icon: FileSymlink, tone: "violet" },
  added: { label: "Added", icon: FilePlus, tone: "good" },
  modified: { label: "Modified", icon: FileDiff, tone: "muted" },
  deleted: { label: "Deleted", icon: FileMinus, tone: "bad" },
};

export function getRunAppearance({ status, stale, evidence_level }: RunSummary): Appearance {
  if (evidence_level === "unvalidated") return { ...PROOF_LEVELS.unvalidated, label: "Ended without proof" };
  return RUN_STATUSES[stale && status === "running" ? "stale" : status];
}
