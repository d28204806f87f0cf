import { citeCommand, createHint } from "../../base/hints.ts";
import { canListPrivate } from "../../domain/entries/access.ts";
import { searchEntries } from "../../domain/entries/search.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { loadAnnotatedItems } from "../../services/knowledge/item_access.ts";
import { formatPartialMatchHint } from "../../views/entries.ts";
import { renderItemList } from "../../views/knowledge.ts";
import { joinLines } from "../../views/layout.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { buildItemFilter, FILTER_FIELDS } from "../fields/knowledge.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Search current knowledge and drafts",
  examples: ['istok knowledge search "refund ledger"', "istok knowledge search refund --status superseded"],
  effect: "read",
  core: {
    description: "Find what earlier work learned.",
    arguments: { query: "Words", offset: "Rows to skip" },
  },
  input: { query: makeRequired(lineField("Words to look for", { positional: "QUERY" })), ...FILTER_FIELDS, ...PAGE },
  async run(input, context) {
    const scope = await context.resolveProjectScope();
    const filter = buildItemFilter(input, ["current", "draft"], canListPrivate(context.actor));
    const { entries, ...searchResult } = await context.read((tx) =>
      searchEntries(tx, KNOWLEDGE_TABLE, scope.project.id, input.query, filter, toPage(input))
    );
    return { items: await loadAnnotatedItems(context, scope, entries), ...searchResult };
  },
  view: ({ items, total, partial }, style, page) =>
    total === 0
      ? style.hint(
        createHint`No item has those words. Try others, or search the code with ${
          citeCommand("search", { query: "WORDS" })
        }.`,
      )
      : joinLines(formatPartialMatchHint(partial, style), renderItemList(items, total, style, page)),
});
