import { requireRole } from "../../base/authorization.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { findEditableEntry } from "../../domain/entries/access.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { reviewItem } from "../../domain/knowledge/lifecycle.ts";
import { createSourceRehasher, writeItem } from "../../services/knowledge/item_access.ts";
import { createItemChangeView } from "../../views/knowledge.ts";
import { joinLines } from "../../views/layout.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Record that an item was checked and still holds",
  details: "Its source files count as unchanged from now on. Its status stays as it is.",
  examples: ['istok knowledge review 7be04d11 --note "Checked against the new ledger"'],
  effect: "write",
  role: "supervisor",
  input: ENTRY_TARGET,
  async run(input, context) {
    requireRole(context.role, "supervisor", "review knowledge");
    const scope = await context.resolveProjectScope();
    const applySourceHashes = await createSourceRehasher(context, scope, input.id);
    return writeItem(context, scope, (tx, projectId) => {
      const item = findEditableEntry(tx, context.role, KNOWLEDGE_TABLE, projectId, input);
      return reviewItem(tx, item, applySourceHashes(item.sources), input.note);
    });
  },
  view: ({ item }, style) =>
    joinLines(
      createItemChangeView("Reviewed")({ item }, style),
      item.status === "draft" &&
        style.hint(createHint`Make it current with ${citeCommand("knowledge promote", { id: getShortId(item.id) })}.`),
    ),
});
