import type { EntryFilter } from "../../domain/entries/search.ts";
import { KNOWLEDGE_STATUSES, type KnowledgeItem } from "../../domain/knowledge/items.ts";
import { enumField, lineField, listField, longTextField } from "../framework/fields.ts";
import type { InputOf } from "../framework/operation.ts";
import { PRIVATE, TAG_FILTER, TAGS, TITLE } from "./entries.ts";

/** The fields that `knowledge add` and `knowledge update` write. */
export const ITEM_FIELDS = {
  title: TITLE,
  summary: longTextField("A sentence or two, shown to related tasks"),
  body: longTextField("The full text, in Markdown"),
  kind: lineField("A word such as guide, architecture or pitfall; the default is note"),
  tag: TAGS,
  source: listField(
    lineField("Where it comes from: a file's path, task:12, run:ID, record:ID or a URL", { aliases: ["sources"] }),
  ),
  private: PRIVATE,
};

export const FILTER_FIELDS = {
  status: listField(enumField("Only items with this status", KNOWLEDGE_STATUSES, { aliases: ["state"] })),
  kind: listField(lineField("Only items of this kind")),
  tag: TAG_FILTER,
};

export function buildItemEdit(input: InputOf<typeof ITEM_FIELDS>): Partial<KnowledgeItem> {
  const { title, summary, body, kind, tag } = input;
  return { title, summary, body, kind: kind?.toLowerCase(), tags: tag, private: input.private };
}

export function buildItemFilter(
  { status, kind, tag }: InputOf<typeof FILTER_FIELDS>,
  defaultStatuses: KnowledgeItem["status"][],
  withPrivate: boolean,
): EntryFilter {
  return {
    allowedValues: { status: status ?? defaultStatuses, kind: kind?.map((word) => word.toLowerCase()) },
    tags: tag,
    includePrivate: withPrivate,
  };
}
