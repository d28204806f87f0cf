import type { HintText } from "../base/hints.ts";
import type { TaskList } from "../domain/task/listing.ts";
import type { EvidenceSummary, LeaseHolder, TaskState, TaskSummary } from "../domain/task/tasks.ts";
import type { Page } from "../store/lookup.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import { formatNextPageHint, joinDetails, joinLines } from "./layout.ts";
import { formatWorkStatus } from "./review.ts";
import type { Style, Tone } from "./style.ts";
import { formatVerificationStatus } from "./verification.ts";

const STATE_TONES: Record<TaskState, Tone> = {
  in_progress: "accent",
  ready: "strong",
  blocked: "warning",
  done: "good",
  cancelled: "quiet",
  deleted: "quiet",
};

const MODEL_TITLE_BYTES = 120;
const HEADERS = ["Task", "State", "Pri", "Title", "Labels", "Holder or proof"];

export function formatTaskState(task: TaskSummary, style: Style): string {
  return style.colorize(STATE_TONES[task.state], task.state) +
    (task.stale ? style.colorize("warning", " (stale)") : "");
}

export function formatEvidenceLevel(
  { level, commands, verification, justification }: EvidenceSummary,
  style: Style,
): string {
  const tone = level === "unvalidated" ? "warning" : level === "imported" ? "quiet" : "good";
  const commandList = formatList(commands.map((command) => truncateToLine(command, 80)), 3);
  return joinDetails(
    verification && formatVerificationStatus(verification.status, style),
    !!justification?.lifted.length && style.colorize("warning", "justified"),
    style.colorize(tone, level) + (commandList && `: ${commandList}`),
  );
}

/** Formats who holds a run, with the machine if that is not this one. */
export function formatActor({ actor_name, machine }: Pick<LeaseHolder, "actor_name" | "machine">): string {
  return truncateToLine(actor_name, 60) + (machine ? ` on ${truncateToLine(machine, 60)}` : "");
}

/** Formats `task` as `#12 Fix the redirect`. */
export function formatTaskName(task: Pick<TaskSummary, "number" | "title">, style: Style): string {
  return `${style.colorize("accent", `#${task.number}`)} ${formatTaskTitle(task, style)}`;
}

/** Formats `task` as `#12 Fix the redirect (done · required: npm test)`. */
export function formatTaskLine(task: TaskSummary, style: Style): string {
  return `${formatTaskName(task, style)} (${
    joinDetails(formatTaskState(task, style), formatEvidenceOrHolder(task, style))
  })`;
}

export function renderTaskTable(tasks: TaskSummary[], style: Style, headers: string[] = HEADERS): string {
  const rows = tasks.map((task) => [
    style.reader === "pipe" ? String(task.number) : style.colorize("accent", `#${task.number}`),
    formatTaskState(task, style),
    `P${task.priority}`,
    formatTaskTitle(task, style),
    style.colorize(
      "quiet",
      formatList(task.labels.map((label) => truncateToLine(label, 40)), style.reader === "model" ? 4 : Infinity),
    ),
    formatEvidenceOrHolder(task, style),
  ]);
  return style.renderTable(headers, rows);
}

/** Returns the view of a task list. It renders `emptyHint` if there are no tasks. */
export function createTaskListView(emptyHint: HintText): (list: TaskList, style: Style, page: Partial<Page>) => string {
  return ({ tasks, total }, style, page) =>
    total === 0
      ? style.hint(emptyHint)
      : joinLines(renderTaskTable(tasks, style), formatNextPageHint(style, page, tasks.length, total));
}

/** Returns the view of an operation that changes one task. `verb` is, for example, "Reopened". */
export function createTaskChangeView(verb: string): (result: { task: TaskSummary }, style: Style) => string {
  return ({ task }, style) =>
    `${verb} ${formatTaskName(task, style)} (${
      joinDetails(formatTaskState(task, style), `revision ${task.revision}`)
    })`;
}

function formatTaskTitle({ title }: Pick<TaskSummary, "title">, style: Style): string {
  return truncateToLine(title, style.reader === "model" ? MODEL_TITLE_BYTES : Infinity);
}

function formatEvidenceOrHolder(task: TaskSummary, style: Style): string {
  const { holder, evidence, assignee } = task;
  return joinDetails(
    evidence ? formatEvidenceLevel(evidence, style) : holder && formatActor(holder),
    !evidence && !holder && assignee && `for ${truncateToLine(assignee, 60)}`,
    formatWorkStatus(task, style),
  );
}
