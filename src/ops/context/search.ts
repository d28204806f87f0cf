import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { RECORD_TABLE } from "../../domain/context/records.ts";
import { searchEntries } from "../../domain/entries/search.ts";
import { formatPartialMatchHint } from "../../views/entries.ts";
import { joinLines } from "../../views/layout.ts";
import { renderRecord, renderRecordList } from "../../views/records.ts";
import { toPage } from "../fields/common.ts";
import { buildRecordFilter, FILTER_FIELDS } from "../fields/context.ts";
import { START } from "../fields/entries.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Search the active records",
  details: createHint`A query that is a record's ID gives that record in full. ${
    citeArgument("status")
  } also searches the others.`,
  examples: ['istok context search "database migrations"', "istok context search cache --kind decision"],
  effect: "read",
  core: {
    description: "Find rules and decisions.",
    arguments: { query: "Words, or an ID", offset: "Rows to skip", start: "Character offset" },
  },
  input: { query: makeRequired(lineField("Words, or an ID", { positional: "QUERY" })), ...FILTER_FIELDS, start: START },
  async run(input, context) {
    const { id } = await context.resolveProject();
    const filter = buildRecordFilter(context.actor, input, ["active"]);
    const { entries, ...searchResult } = await context.read((tx) =>
      searchEntries(tx, RECORD_TABLE, id, input.query, filter, toPage(input))
    );
    return { records: entries, ...searchResult };
  },
  view({ records, total, partial }, style, input) {
    if (total === 0) {
      return style.hint(
        createHint`No record has those words. Try others, or ${citeCommand("knowledge search", { query: "WORDS" })}.`,
      );
    }
    const isSingleRecord = total === 1 &&
      (style.reader === "model" || records[0]?.id.endsWith(input.query.toLowerCase()));
    return joinLines(
      formatPartialMatchHint(partial, style),
      isSingleRecord && records[0]
        ? renderRecord(records[0], style, input.start)
        : renderRecordList(records, total, style, input),
    );
  },
});
