import { citeCommand } from "../../base/hints.ts";
import { truncateToLine } from "../../text/format.ts";
import type { Entry, EntryTable } from "../entries/entry_table.ts";

/** Only items with status `current` are delivered to a run. */
export const KNOWLEDGE_STATUSES = ["draft", "current", "superseded", "deleted"] as const;

/** A source that a knowledge item is derived from. */
export interface Source {
  type: "task" | "run" | "record" | "file" | "url";
  /** An ID, a path relative to the project root, or a URL. */
  ref: string;
  /** The file's content hash when the item was last written or reviewed. */
  hash?: string;
}

export interface KnowledgeItem extends Entry {
  status: typeof KNOWLEDGE_STATUSES[number];
  summary: string;
  sources: Source[];
  reviewed_by: string | null;
  reviewed_at: string | null;
}

const STATUS_SQL = "iif(e.deleted_at IS NULL, e.status, 'deleted')";

export const KNOWLEDGE_TABLE: EntryTable<KnowledgeItem> = {
  table: "knowledge",
  noun: "knowledge item",
  command: "knowledge",
  listCommand: citeCommand("knowledge list"),
  fields:
    `'summary', e.summary, 'sources', json(e.sources), 'reviewed_by', e.reviewed_by, 'reviewed_at', e.reviewed_at`,
  status: STATUS_SQL,
  order: "e.status = 'superseded', e.status = 'draft', e.id DESC",
  text: "concat_ws(' ', e.title, e.summary, e.body)",
  getKeywords: (
    { summary, sources },
  ) => [summary, ...sources.filter(({ type }) => type === "file").map(({ ref }) => ref)],
};

/** Returns summary, or body if summary is empty, as one line truncated to maxBytes. */
export function formatItemSummary(
  { summary, body }: Pick<KnowledgeItem, "summary" | "body">,
  maxBytes: number,
): string {
  return truncateToLine((summary || body).slice(0, 4 * maxBytes), maxBytes);
}
