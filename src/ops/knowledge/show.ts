import { citeArgument, createHint } from "../../base/hints.ts";
import { findAnyEntry, findEntry } from "../../domain/entries/entry_table.ts";
import { listRevisions } from "../../domain/entries/history.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { loadAnnotatedItems } from "../../services/knowledge/item_access.ts";
import { renderHistory } from "../../views/entries.ts";
import { renderItem } from "../../views/knowledge.ts";
import { joinParagraphs } from "../../views/layout.ts";
import { toPage } from "../fields/common.ts";
import { SHOW_FIELDS } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Show an item with its sources and history",
  details: createHint`With ${citeArgument("json")}, the history holds all the text that was replaced. ${
    citeArgument("limit")
  } and ${citeArgument("offset")} page through it.`,
  examples: ["istok knowledge show 7be04d11"],
  effect: "read",
  toolName: "knowledge_read",
  core: {
    description: "Read a knowledge item.",
    arguments: { id: "Item ID", start: "Character offset" },
  },
  input: SHOW_FIELDS,
  async run(input, context) {
    const scope = await context.resolveProjectScope();
    const { stored, history } = await context.read((tx) => {
      const stored = (input.deleted ? findAnyEntry : findEntry)(tx, KNOWLEDGE_TABLE, scope.project.id, input.id);
      return { stored, history: listRevisions(tx, KNOWLEDGE_TABLE, stored, toPage(input)) };
    });
    const [item] = await loadAnnotatedItems(context, scope, [stored]);
    return { item, history };
  },
  view: ({ item, history }, style, { start }) =>
    joinParagraphs(renderItem(item, style, start), style.reader !== "model" && renderHistory(history, style)),
});
