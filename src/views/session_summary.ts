import type { OpenRun, SessionSummary } from "../services/task/session_summary.ts";
import { getByteLength, truncateToLine } from "../text/format.ts";
import { formatNextStep, formatRequiredChecks, renderReadyTasks } from "./claim.ts";
import { renderHandoffSummary } from "./handoff_summary.ts";
import { joinDetails, joinLines, joinParagraphs, renderIndentedSection } from "./layout.ts";
import { formatRunStatus, formatRunTask, formatRunTiming } from "./runs.ts";
import { renderRules } from "./snapshot.ts";
import type { Style } from "./style.ts";
import { renderTaskHeading, renderTaskText } from "./task_page.ts";

/** The summary must fit within the size limit of the context that an agent's hook adds to a conversation. */
const MAX_SUMMARY_BYTES = 7700;
const MAX_TASK_BYTES = 1200;
const MAX_HANDOFF_BYTES = 2400;
const MAX_OTHER_RUNS_DISPLAYED = 5;

export function renderSessionSummary(
  { project, checkout, runs, total_runs, rules, checks, ready, total_ready }: SessionSummary,
  style: Style,
): string {
  const detailedRuns = runs.filter(({ task }) => task);
  const otherRuns = runs.filter(({ task }) => !task);
  const otherLines = otherRuns.slice(0, MAX_OTHER_RUNS_DISPLAYED).map((run) =>
    `${formatRunTask(run, style)} (${
      joinDetails(
        formatRunStatus(run, style),
        run.own ? "yours" : truncateToLine(run.actor_name, 40),
        formatRunTiming(run, style),
      )
    })`
  );
  const omittedCount = total_runs - detailedRuns.length - otherLines.length;
  const head = joinParagraphs(
    joinLines(
      `Project ${style.colorize("strong", truncateToLine(project.name, 80))} in ${checkout}`,
      formatRequiredChecks(checks),
    ),
    ...detailedRuns.map((run) => renderOwnRun(run, style, 1 / detailedRuns.length)),
  );
  const tail = joinParagraphs(
    renderIndentedSection(
      style,
      "Open runs",
      joinLines(...otherLines, omittedCount > 0 && `and ${omittedCount} more`),
    ),
    detailedRuns.length > 0
      ? style.hint(formatNextStep(detailedRuns[0].task!, checks))
      : renderReadyTasks(ready, total_ready, style),
  );
  return joinParagraphs(head, renderRules(rules, style, MAX_SUMMARY_BYTES - getByteLength(head + tail)), tail);
}

function renderOwnRun({ task, handoff, checkout }: OpenRun, style: Style, budgetFraction: number): string {
  return joinParagraphs(
    joinLines(
      `Your task: ${renderTaskHeading({ ...task!, title: truncateToLine(task!.title, 200) }, style)}`,
      `Checkout: ${checkout}`,
    ),
    renderTaskText(task!, style, MAX_TASK_BYTES * budgetFraction),
    handoff && renderHandoffSummary(handoff, task!.number, style, MAX_HANDOFF_BYTES * budgetFraction),
  );
}
