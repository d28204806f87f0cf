import { citeCommand, createHint, type HintText } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import type { Finding } from "../domain/context/doctor.ts";
import type { ContextRecord } from "../domain/context/records.ts";
import type { Page } from "../store/lookup.ts";
import { truncateToBytes, truncateToLine } from "../text/format.ts";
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

const EXCERPT_BYTES = 600;

export function renderRecord(record: ContextRecord, style: Style, start: number = 0): string {
  const expiry = record.expires_at && `expiry ${record.expires_at}`;
  return joinParagraphs(
    joinLines(
      formatRecordLine(record, style),
      joinDetails(
        `P${record.priority}`,
        `${record.bytes} bytes`,
        expiry,
        `added by ${truncateToLine(record.created_by, 60)}`,
      ),
      formatLabeledList("Tags", record.tags, style),
      formatLabeledList("Paths", record.paths, style),
      formatSuccessor(record, style),
    ),
    renderTextPage(
      record.body,
      style,
      start,
      (start) => citeCommand("context search", { query: getShortId(record.id), start }),
    ),
  );
}

/** Renders a table for terminals and pipes. A model also gets each record's text, which saves a call per record. */
export function renderRecordList(records: ContextRecord[], total: number, style: Style, page: Partial<Page>): string {
  if (style.reader === "model") {
    return renderEntryBlocks(records.map((record) => renderRecordExcerpt(record, style)), total, style, page);
  }
  const rows = records.map((record) => [
    formatEntryId(record, style),
    record.kind,
    record.private ? "private" : record.delivery,
    style.colorize(record.status === "active" ? "good" : "warning", record.status),
    `P${record.priority}`,
    formatEntryTitle(record, style),
    style.colorize("quiet", record.tags.join(", ")),
  ]);
  const table = style.renderTable(["ID", "Kind", "Delivery", "Status", "Pri", "Title", "Tags"], rows);
  return joinLines(table, formatNextPageHint(style, page, records.length, total));
}

/** Returns the view of an operation that changes one record. `verb` is, for example, "Disabled". */
export function createRecordChangeView(
  verb: string,
): (result: { record: ContextRecord; warnings: HintText[] }, style: Style) => string {
  return ({ record, warnings }, style) =>
    joinLines(`${verb} ${formatRecordLine(record, style)}`, renderWarnings(style, warnings));
}

export function renderFinding({ severity, kind, message, hint }: Finding, style: Style): string {
  const label = style.colorize(severity === "error" ? "bad" : "warning", `${severity} (${kind}):`);
  return joinLines(`${label} ${message}`, style.hint(hint));
}

function formatRecordLine(record: ContextRecord, style: Style): string {
  return formatEntryLine(
    record,
    style,
    record.delivery,
    record.status !== "active" && style.colorize("warning", record.status),
  );
}

function renderRecordExcerpt(record: ContextRecord, style: Style): string {
  const text = truncateToBytes(record.body, EXCERPT_BYTES);
  const fullTextHint = text !== record.body &&
    style.hint(createHint`… All of it: ${citeCommand("context search", { query: getShortId(record.id) })}.`);
  return joinLines(`- ${formatRecordLine(record, style)}`, text.trim(), fullTextHint);
}
