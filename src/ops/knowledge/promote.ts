import { requireRole } from "../../base/authorization.ts";
import { findEditableEntry } from "../../domain/entries/access.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { promoteItem } from "../../domain/knowledge/lifecycle.ts";
import { writeItem } from "../../services/knowledge/item_access.ts";
import { createItemChangeView } from "../../views/knowledge.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Make a draft current, so that related claims are told of it",
  examples: ["istok knowledge promote 7be04d11"],
  effect: "write",
  role: "supervisor",
  input: ENTRY_TARGET,
  async run(input, context) {
    requireRole(context.role, "supervisor", "promote knowledge");
    return writeItem(
      context,
      await context.resolveProjectScope(),
      (tx, id) => promoteItem(tx, findEditableEntry(tx, context.role, KNOWLEDGE_TABLE, id, input), input.note),
    );
  },
  view: createItemChangeView("Promoted"),
});
