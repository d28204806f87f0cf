import { citeCommand, createHint } from "../../base/hints.ts";
import { canListPrivate } from "../../domain/entries/access.ts";
import { listEntries } from "../../domain/entries/search.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { loadAnnotatedItems } from "../../services/knowledge/item_access.ts";
import { renderItemList } from "../../views/knowledge.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { buildItemFilter, FILTER_FIELDS } from "../fields/knowledge.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List the project's knowledge, current items first",
  examples: ["istok knowledge list", "istok knowledge list --status draft"],
  effect: "read",
  listedFor: "supervisor",
  input: { ...FILTER_FIELDS, ...PAGE },
  async run(input, context) {
    const scope = await context.resolveProjectScope();
    const filter = buildItemFilter(input, ["current", "draft", "superseded"], canListPrivate(context.actor));
    const { entries, total } = await context.read((tx) =>
      listEntries(tx, KNOWLEDGE_TABLE, scope.project.id, filter, toPage(input))
    );
    return { items: await loadAnnotatedItems(context, scope, entries), total };
  },
  view: ({ items, total }, style, page) =>
    total === 0
      ? style.hint(createHint`No items. Add one with ${citeCommand("knowledge add", { title: "TITLE" })}.`)
      : renderItemList(items, total, style, page),
});
