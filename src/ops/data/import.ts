import { citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { importContent } from "../../services/data/import.ts";
import { renderImportReport } from "../../views/import_report.ts";
import { DRY_RUN } from "../fields/data.ts";
import { lineField, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Bring in a bundle, a pipeline's evidence, or the tasks of another tracker",
  details: concatHints(
    createHint`PATH is a bundle from ${citeCommand("export")}, an evidence file from ${
      citeCommand("ci")
    }, Beads' issues.jsonl, `,
    "Task Master's tasks.json, Backlog.md's directory, a repository that holds one of those trackers, ",
    "or the JSON that `gh issue list` prints. All of it is imported or none, and importing again duplicates nothing.",
  ),
  examples: ["istok import shop.json --dry-run", "istok import .beads/issues.jsonl", "istok import backlog"],
  effect: "write",
  frontEnds: ["cli"],
  input: {
    path: textField("A file or directory, or - for standard input; the default is the current directory", {
      positional: "PATH",
    }),
    project: lineField("The project to import into; the default is the current one, or a bundle's own"),
    dry_run: DRY_RUN,
  },
  async run({ path, project, dry_run = false }, context) {
    const { detectFormat } = await import("../../importers/detect_format.ts");
    const content = await detectFormat(path === "-" ? path : path ? context.resolvePath(path) : context.directory);
    // A tracker names no project, so it defaults to the current one. Bundles and evidence files identify their own.
    const targetProject = project || content.kind === "tracker" ? await context.resolveProject(project) : undefined;
    const callerCheckout = await context.findCheckoutAt(context.directory);
    const report = await importContent(context, content, targetProject, dry_run, callerCheckout);
    return { dry_run, ...report, added: { tasks: 0, ...report.added } };
  },
  view: renderImportReport,
});
