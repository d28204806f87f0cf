import { getShortId } from "../../base/ids.ts";
import { truncateToBytes, truncateToLine } from "../../text/format.ts";
import { formatStaleness, type Freshness } from "./freshness.ts";
import type { KnowledgeItem } from "./items.ts";
import type { LabeledSource } from "./sources.ts";

/** A knowledge item with labeled sources and its freshness relative to a checkout. */
export interface ResolvedKnowledgeItem extends KnowledgeItem, Freshness {
  sources: LabeledSource[];
}

const MAX_SLUG_BYTES = 60;

/** Renders all items as one Markdown document. */
export function renderDocument(projectName: string, items: ResolvedKnowledgeItem[]): string {
  return [`# Knowledge: ${escapeMarkdown(projectName)}\n`, ...items.map((item) => renderPage(item, "##"))].join("\n");
}

/** Returns a map from file name to Markdown: one page per item, plus index.md. */
export function renderPages(projectName: string, items: ResolvedKnowledgeItem[]): Map<string, string> {
  const links = items.map((item) =>
    `- [${escapeMarkdown(item.title)}](${encodeURI(buildFileName(item))})${
      item.summary && `: ${truncateToLine(item.summary)}`
    }\n`
  );
  return new Map([
    ["index.md", `${renderDocument(projectName, [])}\n${links.join("")}`],
    ...items.map((item) => [buildFileName(item), renderPage(item, "#")] as const),
  ]);
}

function renderPage(item: ResolvedKnowledgeItem, heading: string): string {
  const metadata = [
    `ID: ${getShortId(item.id)}, revision ${item.revision}`,
    `Status: ${item.status}${item.superseded_by ? ` by ${getShortId(item.superseded_by)}` : ""}`,
    `Kind: ${item.kind}`,
    item.tags.length > 0 && `Tags: ${item.tags.join(", ")}`,
    item.sources.length > 0 && `Sources: ${item.sources.map(({ label }) => label).join(", ")}`,
    item.reviewed_at && `Reviewed: ${item.reviewed_at.slice(0, 10)} by ${item.reviewed_by}`,
    item.stale && `It ${formatStaleness(item)}`,
  ].flatMap((line) => line ? `- ${escapeMarkdown(line)}` : []);
  const parts = [
    `${heading} ${escapeMarkdown(item.title)}`,
    metadata.join("\n"),
    "---",
    item.summary.trim(),
    item.body.trimEnd(),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function buildFileName({ id, title }: ResolvedKnowledgeItem): string {
  const slug = truncateToBytes(title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "item", MAX_SLUG_BYTES);
  return `${slug}-${getShortId(id)}.md`;
}

/** Converts text to one line and escapes Markdown link and HTML syntax. */
function escapeMarkdown(text: string): string {
  return truncateToLine(text).replace(/[\\<[\]]/g, "\\$&");
}
