import { getShortId } from "../base/ids.ts";
import { formatDuration } from "../base/time.ts";
import type { RunStatus, RunSummary } from "../domain/run/runs.ts";
import { joinDetails } from "./layout.ts";
import type { Style, Tone } from "./style.ts";
import { formatActor, formatTaskName } from "./tasks.ts";
import { formatVerificationStatus } from "./verification.ts";

const STATUS_TONES: Record<RunStatus, Tone> = {
  running: "accent",
  succeeded: "good",
  failed: "bad",
  blocked: "warning",
  cancelled: "quiet",
  abandoned: "quiet",
};

export function formatRunStatus(run: RunSummary, style: Style): string {
  if (run.stale) return style.colorize("warning", "stale");
  const proof = joinDetails(
    run.verification_status && formatVerificationStatus(run.verification_status, style),
    run.evidence_level,
  );
  return style.colorize(STATUS_TONES[run.status], run.status) + (proof && ` (${proof})`);
}

export function formatRunTask(run: RunSummary, style: Style): string {
  return formatTaskName({ number: run.task_number, title: run.task_title }, style);
}

/** Formats the lease expiry of an open run, or the duration of an ended run. */
export function formatRunTiming(run: RunSummary, style: Style): string {
  if (run.expires_at) return `lease ${run.stale ? "expired" : "ends"} ${style.formatTime(run.expires_at)}`;
  return run.ended_at ? `took ${formatDuration(Date.parse(run.ended_at) - Date.parse(run.started_at))}` : "";
}

export function renderRunTable(runs: RunSummary[], style: Style, withTasks: boolean): string {
  const rows = runs.map((run) => [
    getShortId(run.id),
    formatRunStatus(run, style),
    ...withTasks ? [formatRunTask(run, style)] : [],
    formatActor(run),
    style.formatTime(run.started_at),
    formatRunTiming(run, style),
  ]);
  return style.renderTable(withTasks ? ["Run", "Status", "Task", "Actor", "Started", ""] : [], rows);
}

/** Returns the view of an operation that changes one run. `verb` is, for example, "Abandoned". */
export function createRunChangeView(verb: string): (result: { run: RunSummary }, style: Style) => string {
  return ({ run }, style) => {
    const details = joinDetails(
      formatRunStatus(run, style),
      formatRunTiming(run, style),
      `revision ${run.revision}`,
      run.checkout,
    );
    return `${verb} run ${getShortId(run.id)} of ${formatRunTask(run, style)} (${details})`;
  };
}
