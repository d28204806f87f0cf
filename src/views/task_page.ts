import { citeCommand, createHint } from "../base/hints.ts";
import type { Evidence } from "../domain/evidence/evidence.ts";
import type { RunSummary } from "../domain/run/runs.ts";
import type { TaskEvent } from "../domain/task/events.ts";
import type { Task, TaskSummary } from "../domain/task/tasks.ts";
import type { Page } from "../store/lookup.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import { renderEvidence } from "./evidence.ts";
import { joinDetails, joinLines, joinParagraphs, renderIndentedSection } from "./layout.ts";
import { formatWorkStatus } from "./review.ts";
import { renderRunTable } from "./runs.ts";
import type { Style } from "./style.ts";
import { formatEvidenceLevel, formatTaskLine, formatTaskState, renderTaskTable } from "./tasks.ts";
import { renderTimeline } from "./timeline.ts";

const MODEL_LINK_LIMIT = 12;

interface TaskPage extends Record<"blockers" | "dependents" | "children", TaskSummary[]> {
  task: Task;
  events: TaskEvent[];
  total: number;
  runs: RunSummary[];
  evidence: Evidence | null;
}

export function renderTaskPage(
  { task, events, total, runs, evidence, ...links }: TaskPage,
  style: Style,
  page: Partial<Page>,
): string {
  const skippedCount = page.offset ?? 0;
  const earlierCount = total - skippedCount - events.length;
  const history = joinLines(
    earlierCount > 0 &&
      style.hint(
        createHint`${earlierCount} earlier entries: ${
          citeCommand("task show", { task_id: task.number, offset: skippedCount + events.length })
        }.`,
      ),
    renderTimeline(
      events,
      style,
      (indexFromEnd) =>
        citeCommand("task show", { task_id: task.number, limit: 1, offset: skippedCount + indexFromEnd }),
    ),
  );
  // With an offset, render only the history: the first page had the other sections.
  if (skippedCount > 0) {
    return joinParagraphs(renderTaskHeading(task, style), renderIndentedSection(style, "History", history));
  }
  const maxRows = style.reader === "model" ? MODEL_LINK_LIMIT : Infinity;
  const renderLinkedTasks = (tasks: TaskSummary[]): string =>
    style.reader === "terminal" ? renderTaskTable(tasks, style, []) : joinLines(
      ...tasks.slice(0, maxRows).map((linkedTask) => formatTaskLine(linkedTask, style)),
      tasks.length > maxRows && formatList(tasks.slice(maxRows).map(({ number }) => `#${number}`), 100),
    );
  return joinParagraphs(
    renderTaskHeading(task, style),
    renderTaskText(task, style),
    renderIndentedSection(style, "Waits for", renderLinkedTasks(links.blockers)),
    renderIndentedSection(style, "Blocks", renderLinkedTasks(links.dependents)),
    renderIndentedSection(style, "Parts", renderLinkedTasks(links.children)),
    evidence
      ? renderEvidence(evidence, "succeeded", style)
      : task.evidence && `Evidence: ${formatEvidenceLevel(task.evidence, style)}`,
    renderIndentedSection(style, "Runs", renderRunTable(runs.slice(0, maxRows), style, false)),
    renderIndentedSection(style, "History", history),
  );
}

export function renderTaskHeading(task: Task, style: Style): string {
  const { holder } = task;
  return joinLines(
    `${style.colorize("accent", `#${task.number}`)} ${style.colorize("strong", truncateToLine(task.title))}`,
    joinDetails(
      formatTaskState(task, style),
      formatWorkStatus(task, style),
      holder &&
        `${truncateToLine(holder.actor_name, 60)}'s lease ${task.stale ? "expired" : "ends"} ${
          style.formatTime(holder.expires_at)
        }`,
      holder?.machine && `on ${truncateToLine(holder.machine, 60)}`,
      task.assignee && `assigned to ${truncateToLine(task.assignee, 60)}`,
      `P${task.priority}`,
      truncateToLine(task.labels.join(", "), 400),
      task.parent !== null && `part of #${task.parent}`,
      task.origin && `from ${truncateToLine(task.origin, 80)}`,
      style.colorize("quiet", `revision ${task.revision}`),
    ),
    task.blocked_reason && `${style.colorize("warning", "Blocked:")} ${truncateToLine(task.blocked_reason, 1000)}`,
  );
}

/** Renders the description, acceptance criteria and notes. For a model, `maxBytes` limits their total size. */
export function renderTaskText(task: Task, style: Style, maxBytes?: number): string {
  const texts = {
    "Description": task.description,
    "Acceptance criteria": task.acceptance_criteria,
    "Notes": task.notes,
  };
  const entries = Object.entries(texts).filter(([, text]) => text);
  const computeByteBudget = (sectionText: string): number => {
    const otherSizes = entries.filter(([, text]) => text !== sectionText).map(([, text]) =>
      Math.min(text.length, maxBytes! / entries.length)
    );
    return otherSizes.reduce((remainingBytes, size) => remainingBytes - size, maxBytes!);
  };
  return joinParagraphs(...entries.map(([heading, text]) => {
    const displayed = maxBytes === undefined
      ? text
      : style.truncate(text, computeByteBudget(text), citeCommand("task show", { task_id: task.number }));
    return renderIndentedSection(style, heading, style.renderMarkdown(displayed));
  }));
}
