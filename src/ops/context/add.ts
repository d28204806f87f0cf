import { withErrorField } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { getRecordDefaults, RECORD_TABLE } from "../../domain/context/records.ts";
import { findEditableEntry } from "../../domain/entries/access.ts";
import { addEntry, reviseEntry } from "../../domain/entries/editing.ts";
import { buildRecordEdit, writeRecord } from "../../services/context/write_record.ts";
import { joinLines } from "../../views/layout.ts";
import { createRecordChangeView } from "../../views/records.ts";
import { RECORD_FIELDS } from "../fields/context.ts";
import { NEW_TITLE } from "../fields/entries.ts";
import { lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Record a rule, decision or note that later tasks should get",
  details: concatHints(
    "An instruction goes into every claim. Other kinds go into the claims of tasks that share words with them, ",
    createHint`or whose files their ${citeArgument("path")} covers. Long explanations belong in ${
      citeCommand("knowledge add")
    }.`,
  ),
  examples: [
    'istok context add "Use pnpm, never npm" --kind instruction',
    'istok context add "Money is whole cents" --kind constraint --body "Never use floats." --path src/billing',
  ],
  effect: "write",
  core: {
    description: "Save a short rule or decision. An instruction reaches every task; others, related ones.",
    arguments: {
      title: "One line",
      body: "The rule, and why",
      kind: "Default: note",
      path: "Globs it applies to",
      supersedes: "ID it replaces",
    },
  },
  input: { ...RECORD_FIELDS, title: NEW_TITLE, supersedes: lineField("ID of a record that this one replaces") },
  getDefaults: getRecordDefaults,
  async run(input, context) {
    const scope = await context.resolveProjectScope();
    return writeRecord(context, (tx) => {
      const defaults = getRecordDefaults(input);
      const { kind = defaults.kind, priority = defaults.priority, delivery = defaults.delivery, supersedes } = input;
      const record = addEntry(tx, RECORD_TABLE, scope.project.id, {
        ...buildRecordEdit(tx, scope, input),
        kind,
        priority,
        delivery,
      });
      const replaced = supersedes &&
        withErrorField(
          "supersedes",
          () => findEditableEntry(tx, context.role, RECORD_TABLE, scope.project.id, { id: supersedes }),
        );
      if (replaced) reviseEntry(tx, RECORD_TABLE, replaced, { superseded_by: record.id }, "superseded");
      return record;
    });
  },
  view(result, style, input) {
    // Users may assume that a constraint is delivered to every task, so the hint explains its delivery.
    const { id, kind, paths } = result.record;
    const deliverAlwaysCommand = citeCommand("context update", { id: getShortId(id), delivery: "always" });
    return joinLines(
      createRecordChangeView("Added")(result, style),
      kind === "constraint" && !input.delivery && paths.length === 0 && style.reader !== "model" &&
        style.hint(createHint`Only tasks that share words with it get it. For every task: ${deliverAlwaysCommand}.`),
    );
  },
});
