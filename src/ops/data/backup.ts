import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { formatBytes } from "../../text/format.ts";
import { joinLines } from "../../views/layout.ts";
import { FORCE } from "../fields/data.ts";
import { makeRequired, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Copy the database to a file, safely while agents write",
  details: concatHints(
    createHint`The copy is a complete database, private items included, which ${citeArgument("database")} opens. `,
    "Logs and artifacts are files in the artifacts directory beside the database, and are not copied.",
  ),
  examples: ["istok backup ~/backups/istok.db", "istok backup nightly.db --force"],
  effect: "write",
  frontEnds: ["cli"],
  input: {
    file: makeRequired(textField("Where to write the copy", { positional: "FILE", aliases: ["output"] })),
    force: FORCE,
  },
  async run({ file, force }, context) {
    const { createBackup } = await import("../../services/data/backup.ts");
    return createBackup(context, context.resolvePath(file), force ?? false);
  },
  view: ({ path, bytes }, style) =>
    joinLines(
      `Backed up to ${path} (${formatBytes(bytes)}).`,
      style.hint(createHint`To look inside it: ${citeCommand("project list", { database: "FILE" })}.`),
    ),
});
