import { requireRole } from "../../base/authorization.ts";
import { citeArgument, concatHints, createHint } from "../../base/hints.ts";
import { findEntry } from "../../domain/entries/entry_table.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { supersedeItem } from "../../domain/knowledge/lifecycle.ts";
import { loadAnnotatedItems } from "../../services/knowledge/item_access.ts";
import { createItemChangeView } from "../../views/knowledge.ts";
import { joinLines } from "../../views/layout.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Replace one item with another",
  details: concatHints(
    "The old item stays readable and points to the new one, which becomes current if it is a draft. ",
    createHint`${citeArgument("expected_revision")} is the old item's.`,
  ),
  examples: ["istok knowledge supersede 7be04d11 c90a55f3"],
  effect: "write",
  role: "supervisor",
  input: {
    old: makeRequired(lineField("The item to retire", { positional: "OLD", aliases: ["id", "old_id"] })),
    new: makeRequired(lineField("The item that replaces it", { positional: "NEW", aliases: ["new_id"] })),
    expected_revision: ENTRY_TARGET.expected_revision,
    note: ENTRY_TARGET.note,
  },
  async run(input, context) {
    requireRole(context.role, "supervisor", "supersede knowledge");
    const scope = await context.resolveProjectScope();
    const updatedItems = await context.write((tx) => {
      const oldItem = findEntry(tx, KNOWLEDGE_TABLE, scope.project.id, input.old, input.expected_revision);
      return supersedeItem(tx, oldItem, findEntry(tx, KNOWLEDGE_TABLE, scope.project.id, input.new), input.note);
    });
    const [item, successor] = await loadAnnotatedItems(context, scope, updatedItems);
    return { item, successor };
  },
  view: ({ item, successor }, style) =>
    joinLines(
      createItemChangeView("Superseded")({ item }, style),
      createItemChangeView("In its place:")({ item: successor }, style),
    ),
});
