import { citeArgument, concatHints, createHint } from "../../base/hints.ts";
import { buildEntryUpdate, findEditableEntry } from "../../domain/entries/access.ts";
import { reviseEntry } from "../../domain/entries/editing.ts";
import { KNOWLEDGE_TABLE, type KnowledgeItem } from "../../domain/knowledge/items.ts";
import { createSourceRehasher, loadSources, writeItem } from "../../services/knowledge/item_access.ts";
import { createItemChangeView } from "../../views/knowledge.ts";
import { clearField, COMMON_CLEARED_VALUES, ENTRY_TARGET } from "../fields/entries.ts";
import { buildItemEdit, ITEM_FIELDS } from "../fields/knowledge.ts";
import { defineOperation } from "../framework/operation.ts";

const CLEARED_VALUES: Record<string, Partial<KnowledgeItem>> = {
  ...COMMON_CLEARED_VALUES,
  summary: { summary: "" },
  source: { sources: [] },
  sources: { sources: [] },
};

export default defineOperation({
  summary: "Change an item's text, tags or sources",
  details: concatHints(
    createHint`Replacing text needs ${citeArgument("expected_revision")}, and the old text stays in the history. `,
    createHint`${citeArgument("tag")} and ${
      citeArgument("source")
    } replace their lists. New text counts as written against the source files as they are now.`,
  ),
  examples: ["istok knowledge update 7be04d11 --body-file refunds.md --expected-revision 1"],
  effect: "write",
  listedFor: "supervisor",
  input: { ...ENTRY_TARGET, ...ITEM_FIELDS, clear: clearField(CLEARED_VALUES) },
  async run(input, context) {
    const inputSources = input.source &&
      await loadSources(context, await context.resolveCheckout(), context.directory, input.source);
    const scope = await context.resolveProjectScope();
    const applySourceHashes = await createSourceRehasher(context, scope, input.id);
    return writeItem(context, scope, (tx, projectId) => {
      const item = findEditableEntry(tx, context.role, KNOWLEDGE_TABLE, projectId, input);
      const cleared = (input.clear ?? []).map((field) => CLEARED_VALUES[field]);
      const edit = buildEntryUpdate(KNOWLEDGE_TABLE, item, input, cleared, {
        ...buildItemEdit(input),
        sources: inputSources,
      });
      const { summary, body, sources } = { ...item, ...edit };
      // If the text is unchanged, keep the old hashes: repeating a source does not mean that the text was reviewed.
      const updatedSources = summary === item.summary && body === item.body
        ? sources.map((source) => item.sources.find(({ ref }) => ref === source.ref) ?? source)
        : applySourceHashes(sources);
      return reviseEntry(tx, KNOWLEDGE_TABLE, item, { ...edit, sources: updatedSources }, "updated", input.note);
    });
  },
  view: createItemChangeView("Updated"),
});
