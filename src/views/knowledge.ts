import { citeCommand, createHint } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { formatStaleness } from "../domain/knowledge/freshness.ts";
import { formatItemSummary } from "../domain/knowledge/items.ts";
import type { ResolvedKnowledgeItem } from "../domain/knowledge/markdown.ts";
import type { Page } from "../store/lookup.ts";
import { truncateToLine } from "../text/format.ts";
import {
  formatEntryId,
  formatEntryLine,
  formatEntryTitle,
  formatLabeledList,
  formatSuccessor,
  renderEntryBlocks,
  renderTextPage,
} from "./entries.ts";
import { formatNextPageHint, joinDetails, joinLines, joinParagraphs, renderWarnings } from "./layout.ts";
import type { Style } from "./style.ts";

const SUMMARY_BYTES = 240;

export function renderItem(item: ResolvedKnowledgeItem, style: Style, start: number = 0): string {
  const review = item.reviewed_at
    ? `reviewed by ${truncateToLine(item.reviewed_by!, 60)} ${style.formatTime(item.reviewed_at)}`
    : "not reviewed";
  return joinParagraphs(
    joinLines(
      formatEntryLine(item, style, item.status),
      joinDetails(`Added by ${truncateToLine(item.created_by, 60)} ${style.formatTime(item.created_at)}`, review),
      formatLabeledList("Tags", item.tags, style),
      formatLabeledList("Sources", item.sources.map(({ label }) => label), style),
      formatSuccessor(item, style),
      formatStaleWarning(item, style),
    ),
    renderTextPage(
      joinParagraphs(item.summary, item.body),
      style,
      start,
      (start) => citeCommand("knowledge show", { id: getShortId(item.id), start }),
    ),
  );
}

export function renderItemList(
  items: ResolvedKnowledgeItem[],
  total: number,
  style: Style,
  page: Partial<Page>,
): string {
  if (style.reader === "model") {
    const blocks = items.map((item) =>
      joinLines(
        `- ${formatEntryLine(item, style, item.status)}`,
        formatItemSummary(item, SUMMARY_BYTES),
        formatStaleWarning(item, style),
      )
    );
    const readHint = items.length > 0 &&
      style.hint(createHint`Read one with ${citeCommand("knowledge show", { id: getShortId(items[0].id) })}.`);
    return joinLines(renderEntryBlocks(blocks, total, style, page), readHint);
  }
  const rows = items.map((item) => [
    formatEntryId(item, style),
    joinDetails(
      style.colorize(item.status === "current" ? "good" : "quiet", item.status),
      item.private && "private",
      item.stale && style.colorize("warning", "stale"),
    ),
    item.kind,
    formatEntryTitle(item, style),
    style.colorize("quiet", formatItemSummary(item, SUMMARY_BYTES)),
  ]);
  const table = style.renderTable(["ID", "Status", "Kind", "Title", "Summary"], rows);
  return joinLines(table, formatNextPageHint(style, page, items.length, total));
}

/** Returns the view of an operation that changes one item. `verb` is, for example, "Promoted". */
export function createItemChangeView(verb: string): (result: { item: ResolvedKnowledgeItem }, style: Style) => string {
  return ({ item }, style) =>
    joinLines(`${verb} ${formatEntryLine(item, style, item.status)}`, formatStaleWarning(item, style));
}

function formatStaleWarning(item: ResolvedKnowledgeItem, style: Style): string {
  return renderWarnings(style, item.stale ? [`It ${truncateToLine(formatStaleness(item), 400)}.`] : []);
}
