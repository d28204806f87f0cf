import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { addEntry } from "../../domain/entries/editing.ts";
import { KNOWLEDGE_TABLE } from "../../domain/knowledge/items.ts";
import { loadSources, writeItem } from "../../services/knowledge/item_access.ts";
import { createItemChangeView } from "../../views/knowledge.ts";
import { joinLines } from "../../views/layout.ts";
import { NEW_TITLE } from "../fields/entries.ts";
import { buildItemEdit, ITEM_FIELDS } from "../fields/knowledge.ts";
import { defineOperation } from "../framework/operation.ts";

const DEFAULT_KIND = "note";

export default defineOperation({
  summary: "Write down how something works, as a draft",
  details: concatHints(
    "Searches find a draft at once; claims are told of it once it is promoted. ",
    createHint`When a file named with ${citeArgument("source")} changes, the item says so wherever it is shown.`,
  ),
  examples: [
    'istok knowledge add "How refunds settle" --summary "Refunds are netted nightly." --body-file refunds.md ' +
    "--source src/billing/refunds.ts --source task:12",
  ],
  effect: "write",
  core: {
    description: "Save what took effort to learn.",
    arguments: {
      title: "One line",
      summary: "Shown to related tasks",
      body: "Markdown",
      source: "Paths, task:12 or URLs",
    },
  },
  input: { ...ITEM_FIELDS, title: NEW_TITLE },
  getDefaults: () => ({ kind: DEFAULT_KIND }),
  async run(input, context) {
    const sources = input.source &&
      await loadSources(context, await context.resolveCheckout(), context.directory, input.source);
    const { kind = DEFAULT_KIND, ...edit } = buildItemEdit(input);
    return writeItem(
      context,
      await context.resolveProjectScope(),
      (tx, id) => addEntry(tx, KNOWLEDGE_TABLE, id, { ...edit, kind, sources, status: "draft" }),
    );
  },
  view: ({ item }, style) =>
    joinLines(
      createItemChangeView("Added")({ item }, style),
      style.reader === "model" ? "Searches find it now; related tasks get it once a reviewer promotes it." : style.hint(
        createHint`To have claims told of it: ${citeCommand("knowledge promote", { id: getShortId(item.id) })}.`,
      ),
    ),
});
