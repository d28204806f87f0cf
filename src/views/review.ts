import { citeCommand, createHint, type HintText } from "../base/hints.ts";
import type { LineComment, TaskEvent } from "../domain/task/events.ts";
import type { TaskSummary } from "../domain/task/tasks.ts";
import type { Overlap } from "../services/worktree/overlaps.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import {
  indentLines,
  joinDetails,
  joinLines,
  joinParagraphs,
  renderIndentedSection,
  renderWarnings,
} from "./layout.ts";
import type { Style } from "./style.ts";

/** Formats the review status and the location of the work, as in `review pending · unmerged on istok/12-fix`. */
export function formatWorkStatus({ review, merge_status, branch }: TaskSummary, style: Style): string {
  const reviewText = review === "pending" ? "review pending" : review?.replace("_", " ");
  const isOnBranch = branch && (merge_status === "uncommitted" || merge_status === "unmerged");
  const mergeTone = merge_status === "merged" ? "good" : merge_status === "missing" ? "bad" : "warning";
  return joinDetails(
    reviewText && style.colorize(review === "approved" ? "good" : "warning", reviewText),
    merge_status && style.colorize(mergeTone, merge_status) + (isOnBranch ? ` on ${truncateToLine(branch, 80)}` : ""),
  );
}

/** Returns what remains to be done for a task that is done, if anything. */
export function formatMergeStep(
  { number, review, merge_status }: TaskSummary,
  style: Style,
  isOnOtherMachine: boolean = false,
): string {
  const isUnmerged = merge_status === "uncommitted" || merge_status === "unmerged";
  if (style.reader === "model" || (!isUnmerged && review !== "pending")) return "";
  const hint: HintText = review === "pending"
    ? createHint`Read it with ${citeCommand("task diff", { task_id: number })}, then ${
      citeCommand("task approve", { task_id: number })
    }.`
    : createHint`Merge it with ${citeCommand("task merge", { task_id: number })}${
      isOnOtherMachine ? ", on the machine where it was done" : ""
    }.`;
  return style.hint(hint);
}

/** Renders requested changes and merge failures. For a model, the text is about `maxBytes` long. */
export function renderFeedback(events: TaskEvent[], taskNumber: number, style: Style, maxBytes: number): string {
  return joinParagraphs(...events.map((event) =>
    renderIndentedSection(
      style,
      event.kind === "merge_failed"
        ? `The merge into ${event.data.branch} failed`
        : `Changes requested by ${truncateToLine(event.actor_name, 60)}`,
      style.truncate(
        renderEventBody(event, style),
        maxBytes / events.length,
        citeCommand("task show", { task_id: taskNumber }),
      ),
    )
  ));
}

/** Renders the body of `event`, then each of its comments under the lines that it is about. */
export function renderEventBody({ body, data }: TaskEvent, style: Style): string {
  return joinParagraphs(style.renderMarkdown(body), renderLineComments(data.comments ?? [], style));
}

export function renderLineComments(comments: LineComment[], style: Style): string {
  return joinParagraphs(...comments.map(({ path, side, line, end_line, lines, body }) =>
    joinLines(
      style.colorize("accent", `${path}:${line}${end_line > line ? `-${end_line}` : ""}`) +
        (side === "old" ? " (before the change)" : ""),
      ...lines.map((text, index) => style.colorize("quiet", `  ${line + index} | ${text}`)),
      indentLines(style.renderMarkdown(body, 2)),
    )
  ));
}

export function renderOverlaps(overlaps: Overlap[] | undefined, style: Style): string {
  return renderWarnings(
    style,
    (overlaps ?? []).map(({ task, paths }) =>
      `Task ${task} also changes ${formatList(paths, 5)} in another checkout. Whichever merges second may conflict.`
    ),
  );
}
