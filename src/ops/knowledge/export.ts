import { citeCommand } from "../../base/hints.ts";
import { KIB } from "../../base/limits.ts";
import { exportKnowledge } from "../../services/knowledge/export.ts";
import { pluralize } from "../../text/format.ts";
import { buildItemFilter, FILTER_FIELDS } from "../fields/knowledge.ts";
import { textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Export current knowledge and drafts as Markdown",
  details:
    "Without PATH it prints one document; with an item's ID instead, only that item. A directory, or a new name with no extension, gets a page for each item " +
    "and an index. Private items are never exported, and no file is replaced unless an earlier export wrote it.",
  examples: ["istok knowledge export", "istok knowledge export docs/knowledge --status current"],
  effect: "read",
  input: {
    output: textField("The file or directory to write", { positional: "PATH", frontEnds: ["cli"] }),
    ...FILTER_FIELDS,
  },
  async run(input, context) {
    const scope = await context.resolveProjectScope();
    const { output = "-" } = input;
    const filter = buildItemFilter(input, ["current", "draft"], false);
    return exportKnowledge(context, scope, { filter, output, path: context.resolvePath(output) });
  },
  view: ({ total, markdown }, style, { output }) =>
    markdown
      ? style.truncate(markdown.trimEnd(), 8 * KIB, citeCommand("knowledge list"))
      : `Exported ${pluralize(total, "item")} to ${output}`,
});
