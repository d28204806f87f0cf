import type { Hint } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import type { EventKind, TaskEvent } from "../domain/task/events.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import { formatStatus } from "./executions.ts";
import { indentLines, joinLines } from "./layout.ts";
import { renderLineComments } from "./review.ts";
import type { Style } from "./style.ts";

const BODY_BYTES = 700;

const EVENT_FORMATTERS: Record<EventKind, (event: TaskEvent, style: Style) => string> = {
  created: () => "created the task",
  imported: () => "imported the task",
  conflict: () => "met a conflict while importing",
  updated: ({ data }) =>
    `changed ${
      Object.entries(data.changes ?? {}).map(([field, { from, to }]) => formatFieldChange(field, from, to)).join(", ")
    }`,
  comment: () => "commented",
  progress: () => "recorded progress",
  handoff: () => "left a handoff",
  blocked: () => "blocked it",
  unblocked: () => "unblocked it",
  dependency_added: ({ data }) => `made it wait for #${data.blocker}`,
  dependency_removed: ({ data }) => `stopped it waiting for #${data.blocker}`,
  cancelled: () => "cancelled it",
  reopened: () => "reopened it",
  deleted: () => "deleted it",
  restored: () => "restored it",
  completed: ({ data }, style) => `${style.colorize("good", "completed it")} (${data.status})`,
  claimed: ({ run_id }) => `claimed it in run ${getShortId(run_id ?? "")}`,
  resumed: () => "took the run over from a session that had ended",
  recovered: () => "recovered the run",
  moved: ({ data }) => `moved the run to ${data.checkout ?? "another checkout"}`,
  validated: ({ data, body }, style) =>
    `${data.source === "reported" ? "reported" : data.source === "ci" ? "brought from CI" : "ran"} ${
      truncateToLine(data.command || "a result", 120)
    }: ` +
    `${formatStatus(data.status ?? "", style)} ${style.colorize("quiet", `(${truncateToLine(body, 300)})`)}`,
  dismissed: ({ data }) => `dismissed the failure of ${truncateToLine(data.command ?? "", 120)}`,
  approved: (_event, style) => style.colorize("good", "approved it"),
  changes_requested: (_event, style) => style.colorize("warning", "requested changes"),
  merged: ({ data }, style) =>
    `${style.colorize("good", "merged it")} into ${data.branch} (${data.commit?.slice(0, 8)})`,
  merge_failed: ({ data }, style) => `${style.colorize("bad", "could not merge it")} into ${data.branch}`,
  overlap: ({ data }) => `changed files that #${data.task} also changes: ${formatList(data.paths ?? [], 5)}`,
  run_ended: ({ data }) => `ended the run as ${data.status}`,
};

/** Renders `events` in order, with their bodies. `formatShowCommand` returns the command that prints one in full. */
export function renderTimeline(
  events: TaskEvent[],
  style: Style,
  formatShowCommand: (indexFromEnd: number) => Hint,
): string {
  const times = events.map(({ created_at }) => style.formatTime(created_at));
  const width = style.reader === "terminal" ? times.reduce((maxWidth, time) => Math.max(maxWidth, time.length), 0) : 0;
  return events.map((event, index) => {
    const fullBody = event.kind === "validated" ? "" : event.body;
    const body = events.length === 1
      ? fullBody
      : style.truncate(fullBody, BODY_BYTES, formatShowCommand(events.length - 1 - index));
    const actor = style.colorize("strong", truncateToLine(event.actor_name, 60));
    return joinLines(
      `${style.colorize("quiet", times[index].padEnd(width))}  ${actor} ${EVENT_FORMATTERS[event.kind](event, style)}`,
      body && indentLines(style.renderMarkdown(body, width + 2), " ".repeat(width + 2)),
      event.data.comments?.length && indentLines(renderLineComments(event.data.comments, style), " ".repeat(width + 2)),
    );
  }).join("\n");
}

function formatFieldChange(field: string, from: unknown, to: unknown): string {
  const formatValue = (value: unknown): string => truncateToLine([value ?? []].flat().join(", "), 60) || "none";
  return `${field.replace("_", " ")} (${formatValue(from)} → ${formatValue(to)})`;
}
