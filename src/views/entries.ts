import { createHint, type Hint } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { KIB } from "../base/limits.ts";
import type { Entry } from "../domain/entries/entry_table.ts";
import type { Revision } from "../domain/entries/history.ts";
import type { Page } from "../store/lookup.ts";
import { formatList, getByteLength, truncateToBytes, truncateToLine } from "../text/format.ts";
import { formatNextPageHint, joinDetails, joinLines, type Part, renderSection } from "./layout.ts";
import type { Style } from "./style.ts";

/** The bytes available for text in a 10 KB MCP response, after headings and hints. */
const MODEL_TEXT_BYTES = 7 * KIB;
const MODEL_TITLE_BYTES = 200;
const MODEL_REVISIONS = 3;
const HIDDEN_FIELDS = ["deleted_at", "reviewed_at", "reviewed_by", "enabled", "status"];

export function formatEntryId({ id }: Pick<Entry, "id">, style: Style): string {
  return style.colorize("accent", getShortId(id));
}

export function formatEntryTitle({ title }: Entry, style: Style): string {
  return truncateToLine(title, style.reader === "model" ? MODEL_TITLE_BYTES : Infinity);
}

/** Formats `entry` as `1f3a9c2e Use pnpm (instruction · always · revision 2)`. */
export function formatEntryLine(entry: Entry, style: Style, ...details: Part[]): string {
  const allDetails = joinDetails(
    truncateToLine(entry.kind, 40),
    ...details,
    entry.private && "private",
    `revision ${entry.revision}`,
  );
  return `${formatEntryId(entry, style)} ${formatEntryTitle(entry, style)} (${allDetails})`;
}

/** Formats `values` as `Tags: a, b`. Returns "" if `values` is empty. */
export function formatLabeledList(name: string, values: string[], style: Style): string {
  const displayed = style.reader === "model"
    ? formatList(values.map((value) => truncateToLine(value, 60)), 8)
    : truncateToLine(values.join(", "));
  return displayed && `${name}: ${displayed}`;
}

export function formatSuccessor({ superseded_by }: Entry, style: Style): string {
  return superseded_by ? style.colorize("warning", `Superseded by ${getShortId(superseded_by)}.`) : "";
}

/** Renders `text` from character `start`. A model gets one page, and the command that returns the next. */
export function renderTextPage(
  text: string,
  style: Style,
  start: number,
  formatPageCommand: (start: number) => Hint,
): string {
  const remainingText = text.slice(start);
  if (style.reader !== "model") return style.renderMarkdown(remainingText);
  const page = truncateToBytes(remainingText, MODEL_TEXT_BYTES);
  if (page === remainingText) return page;
  const nextStart = start + page.length;
  return joinLines(
    page,
    style.hint(createHint`${text.length - nextStart} characters more: ${formatPageCommand(nextStart)}.`),
  );
}

/** Joins `blocks`, one per list entry. A model gets those within MODEL_TEXT_BYTES, and the next offset. */
export function renderEntryBlocks(blocks: string[], total: number, style: Style, page: Partial<Page>): string {
  let remainingBytes = style.reader === "model" ? MODEL_TEXT_BYTES : Infinity;
  const displayed = blocks.filter((block, index) => (remainingBytes -= getByteLength(block) + 1) >= 0 || index === 0);
  return joinLines(...displayed, formatNextPageHint(style, page, displayed.length, total));
}

export function renderHistory(history: Revision[], style: Style): string {
  const rows = history.slice(style.reader === "model" ? -MODEL_REVISIONS : 0).map((change) => {
    const replaced = Object.entries(change.changes).filter(([field]) => !HIDDEN_FIELDS.includes(field))
      .map(([field, { from }]) =>
        field === "sources" ? field : `${field} was ${truncateToLine(JSON.stringify(from), 80)}`
      );
    const description = truncateToLine(joinDetails(change.note, ...replaced), style.reader === "model" ? 120 : 400);
    return [
      String(change.revision),
      change.action,
      truncateToLine(change.actor_name, 40),
      style.formatTime(change.created_at),
      description,
    ];
  });
  const isNew = history.every(({ action }) => action === "added");
  return renderSection(
    style,
    "History",
    !isNew && style.renderTable(["Revision", "Action", "By", "When", "Change"], rows),
  );
}

export function formatPartialMatchHint(partial: boolean, style: Style): string {
  return partial ? style.hint("Nothing has all those words; these have some.") : "";
}
