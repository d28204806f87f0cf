import { setDeleted } from "../../domain/entries/access.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { writeItem } from "../../services/knowledge/item_access.ts";
import { createItemChangeView } from "../../views/knowledge.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Hide an item, keeping its history",
  examples: ["istok knowledge delete 7be04d11"],
  effect: "destroy",
  input: ENTRY_TARGET,
  run: async (input, context) =>
    writeItem(
      context,
      await context.resolveProjectScope(),
      (tx, projectId) => setDeleted(tx, context.role, KNOWLEDGE_TABLE, projectId, input, true),
    ),
  view: createItemChangeView("Deleted"),
});
