import type { ContextRecord } from "../../../src/domain/context/records.ts";
import type { ApiResult } from "../../../src/http/operations.ts";
import { runQuery } from "../../api/client.ts";
import { openEditor, type Version } from "../../components/editor/editor.tsx";
import { PRIVATE_FIELD } from "../../components/editor/entry_fields.ts";
import type { FieldSpec } from "../../components/editor/fields.ts";
import { Hint } from "../../components/hint.tsx";
import { showWarningToast } from "../../components/toast.tsx";
import { DELIVERIES, RECORD_KINDS } from "../../domain/appearance/context.ts";
import { PRIORITIES } from "../../domain/appearance/task.ts";

const KINDS = Object.fromEntries(Object.entries(RECORD_KINDS).map(([kind, { label }]) => [kind, label]));

const FIELDS: FieldSpec[] = [
  { name: "title", label: "Title", kind: "line", required: true, placeholder: "The rule or fact, in one line" },
  {
    name: "body",
    label: "Text",
    kind: "text",
    rows: 5,
    placeholder: "What agents should know, and why. Keep it short.",
  },
  { name: "kind", label: "Kind", kind: "choice", choices: KINDS, narrow: true },
  { name: "delivery", label: "Delivery", kind: "choice", choices: DELIVERIES, narrow: true },
  { name: "priority", label: "Priority", kind: "choice", choices: PRIORITIES, narrow: true },
  {
    name: "path",
    label: "Paths",
    kind: "lines",
    rows: 1,
    placeholder: "src/billing/**",
    help: "One on each line. Tasks about these files get the record. They do not limit one that is in every claim.",
  },
  PRIVATE_FIELD,
  { name: "tag", label: "Tags", kind: "words", narrow: true },
  { name: "expires_at", label: "Expires", kind: "line", narrow: true, placeholder: "A date, or 30d" },
  { name: "superseded_by", label: "Replaced by", kind: "line", narrow: true, placeholder: "A record's ID" },
];

export function createRecord(project: string): void {
  openEditor({
    operation: "context add",
    target: { project },
    title: "New record",
    submitLabel: "Add record",
    fields: FIELDS,
    onSaved: showWarnings,
  });
}

export function editRecord(record: ContextRecord): void {
  const target = { project: record.project_id, id: record.id };
  openEditor({
    operation: "context update",
    target,
    title: "Edit record",
    submitLabel: "Save",
    fields: FIELDS,
    version: toVersion(record),
    fetchVersion: async () => toVersion((await runQuery("context show", target)).record),
    mergesEdits: true,
    onSaved: showWarnings,
  });
}

export function showWarnings({ warnings }: ApiResult<"context update">): void {
  if (warnings.length === 0) return;
  showWarningToast(
    "Saved, with a warning",
    warnings.map((warning, index) => (
      <p key={index}>
        <Hint text={warning} />
      </p>
    )),
  );
}

function toVersion(record: ContextRecord): Version {
  return {
    values: { ...record, path: record.paths, tag: record.tags },
    preconditions: { expected_revision: record.revision },
    description: "Runs that have begun keep the text that they were given.",
  };
}
