import { citeArgument, createHint } from "../../base/hints.ts";
import { RECORD_TABLE } from "../../domain/context/records.ts";
import { findAnyEntry, findEntry } from "../../domain/entries/entry_table.ts";
import { listRevisions } from "../../domain/entries/history.ts";
import { renderHistory } from "../../views/entries.ts";
import { joinParagraphs } from "../../views/layout.ts";
import { renderRecord } from "../../views/records.ts";
import { toPage } from "../fields/common.ts";
import { SHOW_FIELDS } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Show a record with its history",
  details: createHint`With ${citeArgument("json")}, the history holds all the text that was replaced. ${
    citeArgument("limit")
  } and ${citeArgument("offset")} page through it.`,
  examples: ["istok context show 1f3a9c2e"],
  effect: "read",
  listedFor: "supervisor",
  input: SHOW_FIELDS,
  async run(input, context) {
    const { id } = await context.resolveProject();
    return context.read((tx) => {
      const record = (input.deleted ? findAnyEntry : findEntry)(tx, RECORD_TABLE, id, input.id);
      return { record, history: listRevisions(tx, RECORD_TABLE, record, toPage(input)) };
    });
  },
  view: ({ record, history }, style, { start }) =>
    joinParagraphs(renderRecord(record, style, start), renderHistory(history, style)),
});
