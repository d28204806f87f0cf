import { type ApiResult, runQuery } from "../../api/client.ts";
import { openEditor, type Version } from "../../components/editor/editor.tsx";
import { PRIVATE_FIELD } from "../../components/editor/entry_fields.ts";
import type { FieldSpec } from "../../components/editor/fields.ts";

export type Item = ApiResult<"knowledge show">["item"];

const FIELDS: FieldSpec[] = [
  { name: "title", label: "Title", kind: "line", required: true },
  {
    name: "summary",
    label: "Summary",
    kind: "text",
    rows: 2,
    placeholder: "A sentence or two, which related tasks are given",
  },
  { name: "body", label: "Text", kind: "text", rows: 8, placeholder: "The full text, in Markdown" },
  {
    name: "source",
    label: "Sources",
    help: "One on each line.",
    kind: "lines",
    rows: 1,
    placeholder: "src/billing/refunds.ts, or task:12",
  },
  { name: "kind", label: "Kind", kind: "line", narrow: true, placeholder: "guide, architecture, pitfall" },
  { name: "tag", label: "Tags", kind: "words", narrow: true },
  PRIVATE_FIELD,
];

export function createItem(project: string): void {
  openEditor({
    operation: "knowledge add",
    target: { project },
    title: "New knowledge item",
    submitLabel: "Add draft",
    fields: FIELDS,
    version: { description: "It starts as a draft. Claims are told of it once it is promoted." },
  });
}

export function editItem(item: Item): void {
  const target = { project: item.project_id, id: item.id };
  openEditor({
    operation: "knowledge update",
    target,
    title: "Edit knowledge item",
    submitLabel: "Save",
    fields: FIELDS,
    version: toVersion(item),
    fetchVersion: async () => toVersion((await runQuery("knowledge show", target)).item),
    mergesEdits: true,
  });
}

function toVersion(item: Item): Version {
  return {
    values: { ...item, source: item.sources.map(({ label }) => label), tag: item.tags },
    preconditions: { expected_revision: item.revision },
  };
}
