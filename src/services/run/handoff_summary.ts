import { getLatestResults, listValidations } from "../../domain/evidence/validations.ts";
import { getExecutionById } from "../../domain/run/executions.ts";
import type { FileChange } from "../../domain/run/manifests.ts";
import { listLatestRuns, type Run, type RunSummary, toRunSummary } from "../../domain/run/runs.ts";
import { listEvents, type TaskEvent } from "../../domain/task/events.ts";
import type { Commit } from "../../system/git/commits.ts";
import { loadEvidence } from "../evidence/checkout_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const MAX_NOTES_DISPLAYED = 6;
const MAX_ATTEMPTS_DISPLAYED = 3;

export interface Attempt {
  run: RunSummary;
  summary: string | null;
  changed_files: FileChange[];
  commits: Commit[];
  /** The latest result of each command, with the output excerpt if it failed. It is stale if files changed since. */
  results: {
    command: string;
    status: string;
    summary: string;
    output: string;
    stale: boolean;
    execution_id: string | null;
  }[];
}

/** The context needed to resume a task. Derived from stored history, so it exists even without a handoff note. */
export interface HandoffSummary {
  /** The last handoff note. */
  note: string | null;
  by: string | null;
  at: string | null;
  /** The latest progress and comments, oldest first. */
  progress: TaskEvent[];
  /** The latest attempts, newest first. */
  attempts: Attempt[];
}

/** Returns null if the task has no notes or runs. newRunId is a run that just started, and is excluded. */
export async function buildHandoffSummary(
  context: ServiceContext,
  taskId: string,
  newRunId?: string,
): Promise<HandoffSummary | null> {
  const { handoff, progress, runs } = await context.read((tx) => ({
    handoff: listEvents(tx, taskId, { limit: 1, offset: 0 }, { kinds: ["handoff"] }).at(0),
    progress: listEvents(tx, taskId, { limit: MAX_NOTES_DISPLAYED, offset: 0 }, {
      kinds: ["progress", "comment", "unblocked", "reopened"],
    })
      .filter(({ body }) => body),
    runs: listLatestRuns(tx, taskId, MAX_ATTEMPTS_DISPLAYED + 1).filter(({ id }) => id !== newRunId).slice(
      0,
      MAX_ATTEMPTS_DISPLAYED,
    ),
  }));
  if (!handoff && progress.length === 0 && runs.length === 0) return null;
  const attempts = await Promise.all(runs.map((run) => loadAttempt(context, run)));
  return {
    note: handoff?.body ?? null,
    by: handoff?.actor_name ?? null,
    at: handoff?.created_at ?? null,
    progress,
    attempts,
  };
}

async function loadAttempt(context: ServiceContext, run: Run): Promise<Attempt> {
  const { changed_files = [], commits = [], checks = [], fingerprint } = await loadEvidence(context, run) ?? {};
  const results = await context.read((tx) =>
    [...getLatestResults(listValidations(tx, run.id)).values()].map((latest) => {
      const { command, execution_id, dismissed_reason } = latest;
      const status = dismissed_reason ? "dismissed" : latest.status;
      const summary = dismissed_reason ?? latest.summary;
      const output = status === "failed" && execution_id ? getExecutionById(tx, execution_id).output_tail : "";
      const stale = status === "failed"
        ? !!fingerprint && !!latest.fingerprint && fingerprint !== latest.fingerprint
        : checks.some((check) => check.command === command && check.status === "stale");
      return { command, status, summary, output, stale, execution_id };
    })
  );
  return { run: toRunSummary(run), summary: run.summary, changed_files, commits, results };
}
