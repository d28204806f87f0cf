import { citeCommand, createHint } from "../../base/hints.ts";
import { RECORD_TABLE } from "../../domain/context/records.ts";
import { listEntries } from "../../domain/entries/search.ts";
import { renderRecordList } from "../../views/records.ts";
import { toPage } from "../fields/common.ts";
import { buildRecordFilter, FILTER_FIELDS } from "../fields/context.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List the project's records, those in every claim first",
  examples: ["istok context list", "istok context list --delivery always --status active"],
  effect: "read",
  listedFor: "supervisor",
  input: FILTER_FIELDS,
  async run(input, context) {
    const { id } = await context.resolveProject();
    const filter = buildRecordFilter(context.actor, input, ["active", "disabled", "expired", "superseded"]);
    const { entries, total } = await context.read((tx) => listEntries(tx, RECORD_TABLE, id, filter, toPage(input)));
    return { records: entries, total };
  },
  view: ({ records, total }, style, page) =>
    total === 0
      ? style.hint(
        createHint`No records. Add one with ${citeCommand("context add", { title: "Use pnpm", kind: "instruction" })}.`,
      )
      : renderRecordList(records, total, style, page),
});
