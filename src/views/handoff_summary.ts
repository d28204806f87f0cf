import { citeCommand } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import type { Attempt, HandoffSummary } from "../services/run/handoff_summary.ts";
import { truncateToLine } from "../text/format.ts";
import { formatChangedFiles, formatCommits } from "./evidence.ts";
import { formatStatus, renderOutput, truncateOutput } from "./executions.ts";
import { indentLines, joinDetails, joinLines, joinParagraphs, renderIndentedSection } from "./layout.ts";
import { formatRunStatus } from "./runs.ts";
import type { Style } from "./style.ts";
import { formatActor } from "./tasks.ts";

/** The fraction of `maxBytes` for each section. The remainder is for the attempts' summary lines. */
const BUDGET_FRACTIONS = { note: 0.3, progress: 0.3, failure: 0.25 };

/** Renders a task's handoff note, progress and earlier attempts. For a model, the text is about `maxBytes` long. */
export function renderHandoffSummary(
  { note, by, at, progress, attempts }: HandoffSummary,
  taskNumber: number,
  style: Style,
  maxBytes: number,
): string {
  const showCommand = citeCommand("task show", { task_id: taskNumber });
  // The latest entry is the most important, so it gets half of the progress budget.
  const notes = progress.map(({ actor_name, created_at, body }, index) => {
    const fraction = progress.length === 1 ? 1 : index === progress.length - 1 ? 0.5 : 0.5 / (progress.length - 1);
    const text = style.truncate(
      body.trim(),
      maxBytes * BUDGET_FRACTIONS.progress * fraction,
      index === progress.length - 1 ? showCommand : undefined,
    );
    const byline = style.colorize("quiet", `${truncateToLine(actor_name, 40)}, ${style.formatTime(created_at)}:`);
    const entry = indentLines(style.renderMarkdown(text, 2));
    return style.reader === "terminal" ? joinLines(byline, entry) : `- ${byline} ${entry.trimStart()}`;
  });
  const displayedAttempts = attempts.filter(({ run, changed_files, results }) =>
    run.status !== "running" || changed_files.length + results.length > 0
  );
  const lastFailure = displayedAttempts.flatMap(({ results }) => results.toReversed()).find(({ output }) => output);
  const renderFailureOutput = (attempt: Attempt): string | false =>
    !!lastFailure && attempt.results.includes(lastFailure) &&
    truncateOutput(
      lastFailure.output,
      maxBytes * BUDGET_FRACTIONS.failure,
      citeCommand("run log", { task_id: taskNumber, execution: getShortId(lastFailure.execution_id!) }),
      style,
    );
  return joinParagraphs(
    note !== null &&
      renderIndentedSection(
        style,
        `Handoff from ${truncateToLine(by!, 60)}, ${style.formatTime(at!)}`,
        style.renderMarkdown(style.truncate(note, maxBytes * BUDGET_FRACTIONS.note, showCommand)),
      ),
    renderIndentedSection(style, "Progress", joinLines(...notes)),
    ...displayedAttempts.map((attempt) => renderAttempt(attempt, renderFailureOutput(attempt), style)),
  );
}

function renderAttempt(
  { run, summary, changed_files, commits, results }: Attempt,
  failureOutput: string | false,
  style: Style,
): string {
  const details = joinDetails(
    formatRunStatus(run, style),
    formatActor(run),
    style.formatTime(run.ended_at ?? run.started_at),
    run.checkout,
  );
  return renderIndentedSection(
    style,
    run.status === "running" ? "So far in this run" : `Earlier run ${getShortId(run.id)}`,
    joinLines(
      run.status !== "running" && joinDetails(details, summary && truncateToLine(summary, 200)),
      // A run that another machine took over has no record of its files.
      (!run.machine || changed_files.length > 0) && truncateToLine(formatChangedFiles(changed_files), 500),
      truncateToLine(formatCommits(commits), 300),
      ...results.slice(-4).map(({ status, command, summary, stale }) =>
        `${formatStatus(status, style)}: ${truncateToLine(command, 120)} (${truncateToLine(summary, 100)})` +
        (stale ? `, ${formatStatus("stale", style)}: files have changed since` : "")
      ),
      failureOutput && renderOutput(failureOutput, style),
    ),
  );
}
