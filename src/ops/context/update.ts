import { citeArgument, concatHints, createHint } from "../../base/hints.ts";
import { type ContextRecord, RECORD_TABLE } from "../../domain/context/records.ts";
import { buildEntryUpdate, findEditableEntry } from "../../domain/entries/access.ts";
import { reviseEntry } from "../../domain/entries/editing.ts";
import { DEFAULT_PRIORITY } from "../../domain/task/editing.ts";
import { buildRecordEdit, writeRecord } from "../../services/context/write_record.ts";
import { createRecordChangeView } from "../../views/records.ts";
import { RECORD_FIELDS } from "../fields/context.ts";
import { clearField, COMMON_CLEARED_VALUES, ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

const CLEARED_VALUES: Record<string, Partial<ContextRecord>> = {
  ...COMMON_CLEARED_VALUES,
  priority: { priority: DEFAULT_PRIORITY },
  path: { paths: [] },
  paths: { paths: [] },
  expires_at: { expires_at: null },
  superseded_by: { superseded_by: null },
};

export default defineOperation({
  summary: "Change a record's text, delivery, scope or expiry",
  details: concatHints(
    createHint`Replacing text needs ${citeArgument("expected_revision")}, and the old text stays in the history. `,
    createHint`${citeArgument("tag")} and ${
      citeArgument("path")
    } replace their lists. Runs that have begun keep the revision that they were given.`,
  ),
  examples: [
    "istok context update 1f3a9c2e --expected-revision 1 --delivery ranked",
    "istok context update 1f3a9c2e --clear expires_at",
  ],
  effect: "write",
  listedFor: "supervisor",
  input: { ...ENTRY_TARGET, ...RECORD_FIELDS, clear: clearField(CLEARED_VALUES) },
  async run(input, context) {
    const scope = await context.resolveProjectScope();
    return writeRecord(context, (tx) => {
      const record = findEditableEntry(tx, context.role, RECORD_TABLE, scope.project.id, input);
      const cleared = (input.clear ?? []).map((field) => CLEARED_VALUES[field]);
      const edit = buildEntryUpdate(RECORD_TABLE, record, input, cleared, buildRecordEdit(tx, scope, input, record));
      return reviseEntry(tx, RECORD_TABLE, record, edit, edit.superseded_by ? "superseded" : "updated", input.note);
    });
  },
  view: createRecordChangeView("Updated"),
});
