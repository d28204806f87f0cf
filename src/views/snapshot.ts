import { citeCommand, createHint } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { KIB } from "../base/limits.ts";
import type { ContextRecord } from "../domain/context/records.ts";
import { formatEntryLabel } from "../domain/entries/entry_table.ts";
import { formatStaleness } from "../domain/knowledge/freshness.ts";
import type { DeliveredKnowledgeItem } from "../domain/knowledge/selection.ts";
import type { Snapshot } from "../services/context/snapshot.ts";
import type { TriggeredRules } from "../services/context/triggered_rules.ts";
import { formatList, getByteLength, truncateToLine } from "../text/format.ts";
import { indentLines, joinDetails, joinLines, joinParagraphs, renderSection } from "./layout.ts";
import { formatSnippetLocation, renderSnippets } from "./snippets.ts";
import type { Style } from "./style.ts";

/** A record to display. `why` is the reason for its selection, if it has one. */
type Rule = Pick<ContextRecord, "id" | "kind" | "title" | "body"> & { why?: string };

/** An MCP claim response is limited to 20 KB, including the task that precedes the snapshot. */
const MAX_SNAPSHOT_BYTES = 18 * KIB;
/** Bytes reserved for listing the omitted items. */
const NOTICE_BYTES = 600;
const MAX_NAMES_DISPLAYED = 5;
const FILES_PER_LIKELY_FILE = 3;

/** Renders the rules first and the code last. For a model, it fits in `maxBytes` and lists the omitted items. */
export function renderSnapshot(snapshot: Snapshot, style: Style, maxBytes: number = MAX_SNAPSHOT_BYTES): string {
  const middle = joinParagraphs(
    renderKnowledge(snapshot.knowledge, style),
    renderOmittedEntries(snapshot, style),
    snapshot.override_reason && `No code was retrieved: ${truncateToLine(snapshot.override_reason, 200)}`,
    renderSection(
      style,
      "Likely files",
      style.truncate(listDisplayedFiles(snapshot).map((path) => truncateToLine(path)).join("\n"), 2 * KIB),
    ),
  );
  const tail = renderOutlineAndTest(snapshot, style);
  const head = joinParagraphs(
    renderRules(snapshot.records, style, maxBytes - getByteLength(middle) - NOTICE_BYTES),
    middle,
  );
  const isTailDisplayed = style.reader !== "model" || getByteLength(head + tail) + NOTICE_BYTES <= maxBytes;
  const [displayed, omitted] = partitionByBudget(
    snapshot.retrieval,
    style,
    maxBytes - getByteLength(isTailDisplayed ? head + tail : head),
    (snippet) => renderSnippets([snippet], style),
  );
  const omittedLocations = omitted.map(({ path, line_start, line_end }) =>
    `${truncateToLine(path, 80)}:${line_start}-${line_end}`
  );
  return joinParagraphs(
    head,
    renderSection(style, "Code", renderSnippets(displayed, style)),
    omitted.length > 0 &&
      `Code omitted for size; read it in the files: ${formatList(omittedLocations, MAX_NAMES_DISPLAYED)}`,
    isTailDisplayed && tail,
  );
}

/** The fewer files are likely, the fewer of the others are worth listing. */
function listDisplayedFiles({ files, likely_files: likelyFiles = files }: Snapshot): string[] {
  return files.slice(0, FILES_PER_LIKELY_FILE * (1 + likelyFiles.length));
}

function renderOutlineAndTest({ outline = [], nearest_test: test }: Snapshot, style: Style): string {
  const outlineLines = outline.map((entry) => `${formatSnippetLocation(entry)} ${truncateToLine(entry.symbol)}`);
  return joinParagraphs(
    renderSection(style, "Next likeliest code", joinLines(...outlineLines)),
    test &&
      renderSection(
        style,
        "Nearest test",
        joinLines(renderSnippets([test], style), test.command && `Run: ${test.command}`),
      ),
  );
}

/** Renders `records` in full under a heading. A model gets those within `maxBytes`, and the labels of the rest. */
export function renderRules(records: Rule[], style: Style, maxBytes: number = Infinity): string {
  const [displayed, omitted] = partitionByBudget(records, style, maxBytes, (record) => renderRule(record, style));
  const body = joinLines(
    ...displayed.map((record) => renderRule(record, style)),
    omitted.length > 0 && `Omitted for size, but these apply too: ${formatEntryLabels(omitted)}`,
    omitted.length > 0 &&
      style.hint(createHint`Read each with ${citeCommand("context search", { query: getShortId(omitted[0].id) })}.`),
  );
  return renderSection(style, "Project context", body);
}

export function renderNewRules({ new_rules: rules }: TriggeredRules, style: Style): string {
  const body = joinLines(...rules.map((rule) => renderRule(rule, style)));
  return renderSection(style, "Rules for files that you changed", body);
}

function renderRule({ id, kind, title, body, why }: Rule, style: Style): string {
  const details = joinDetails(
    kind,
    getShortId(id),
    why && truncateToLine(why, style.reader === "model" ? 34 : Infinity),
  );
  const text = style.reader === "terminal" ? indentLines(style.renderMarkdown(body)) : body.trim();
  return joinLines(
    `- ${style.colorize("accent", truncateToLine(title))} ${style.colorize("quiet", `(${details})`)}`,
    text,
  );
}

function renderKnowledge(items: DeliveredKnowledgeItem[], style: Style): string {
  if (items.length === 0) return "";
  const itemLines = items.map((item) => {
    const warning = item.stale ? ` ${style.colorize("warning", `(${truncateToLine(formatStaleness(item))})`)}` : "";
    return `- ${getShortId(item.id)} ${truncateToLine(item.title)}${item.summary && `: ${item.summary}`}${warning}`;
  });
  const hint = style.hint(createHint`Read one with ${citeCommand("knowledge show", { id: getShortId(items[0].id) })}.`);
  return renderSection(style, "Knowledge", joinLines(style.truncate(joinLines(...itemLines), 4 * KIB), hint));
}

function renderOmittedEntries({ left_out, left_out_total }: Snapshot, style: Style): string {
  if (left_out_total === 0) return "";
  const omittedLists = (["record", "knowledge"] as const).map((type) => {
    const entries = left_out.filter((entry) => entry.type === type).slice(0, MAX_NAMES_DISPLAYED);
    if (entries.length === 0) return "";
    const id = getShortId(entries[0].id);
    const readCommand = type === "record"
      ? citeCommand("context search", { query: id })
      : citeCommand("knowledge show", { id });
    const hint = style.hint(createHint`Read one with ${readCommand}.`);
    return joinLines(`${entries[0].why}: ${formatEntryLabels(entries)}`, hint);
  });
  return renderSection(style, `Relevant but omitted, ${left_out_total} in all`, joinLines(...omittedLists));
}

function formatEntryLabels(entries: { id: string; title: string }[]): string {
  return formatList(entries.map(formatEntryLabel), MAX_NAMES_DISPLAYED);
}

/** Partitions `items` into those that fit in `maxBytes`, preferring earlier ones, and the rest. */
function partitionByBudget<Item>(
  items: Item[],
  style: Style,
  maxBytes: number,
  renderItem: (item: Item) => string,
): [Item[], Item[]] {
  if (style.reader !== "model") return [items, []];
  const sizes = items.map((item) => getByteLength(renderItem(item)) + 2);
  if (sizes.reduce((sum, size) => sum + size, 32) <= maxBytes) return [items, []];
  let remainingBytes = maxBytes - NOTICE_BYTES;
  const fits = sizes.map((size) => size <= remainingBytes && (remainingBytes -= size) >= 0);
  return [items.filter((_, index) => fits[index]), items.filter((_, index) => !fits[index])];
}
