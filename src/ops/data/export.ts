import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { listAllProjects } from "../../domain/project/projects.ts";
import { formatBytes, pluralize } from "../../text/format.ts";
import { formatCounts } from "../../views/counts.ts";
import { joinLines, renderWarnings } from "../../views/layout.ts";
import { FORCE } from "../fields/data.ts";
import { OTHER_PROJECT } from "../fields/project.ts";
import { booleanField, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Write a project's tasks, history, runs, context and knowledge as a bundle",
  details: concatHints(
    "Private items, leases and the secrets of required checks stay on this machine. ",
    createHint`An earlier bundle at ${citeArgument("output")} is replaced; any other file needs ${
      citeArgument("force")
    }.`,
  ),
  examples: ["istok export --output shop.json", "istok export --all --without-files > everything.json"],
  effect: "read",
  frontEnds: ["cli"],
  input: {
    output: textField("The file to write; the default is standard output", { positional: "FILE" }),
    project: OTHER_PROJECT,
    all: booleanField("Export every project, deleted ones too"),
    without_files: booleanField("Omit logs and the content of artifacts"),
    force: FORCE,
    json: booleanField(
      createHint`Print the result as JSON; without ${citeArgument("output")}, the bundle is inside it`,
    ),
  },
  async run({ output = "-", project, all, without_files, force, json }, context) {
    if (all && project) {
      throw new UsageError(
        createHint`${citeArgument("all")} and ${citeArgument("project")} are mutually exclusive.`,
        createHint`See ${citeCommand("export", { help: true })}.`,
      );
    }
    const { exportProjects } = await import("../../services/data/export.ts");
    return exportProjects(context, {
      projects: all ? await context.read(listAllProjects) : [await context.resolveProject(project)],
      file: output === "-" || output === "/dev/stdout" ? undefined : context.resolvePath(output),
      includesFiles: !without_files,
      force,
      returnsBundle: json,
      print: context.options.print,
    });
  },
  view({ path, replaced, bytes, counts, left_out }, style) {
    const omittedFilesWarning = left_out.files &&
      `The bundle's size limit excluded ${formatCounts({ files: left_out.files })}.`;
    // Standard output contains the bundle. In a pipe, `style.hint` writes to standard error.
    if (!path) return omittedFilesWarning ? style.hint(omittedFilesWarning) : "";
    return joinLines(
      `${replaced ? "Replaced" : "Wrote"} ${path} (${formatBytes(bytes)}): ${formatCounts(counts) || "no projects"}.`,
      left_out.private && `Omitted ${pluralize(left_out.private, "private item")}.`,
      renderWarnings(style, omittedFilesWarning ? [omittedFilesWarning] : []),
      style.hint(createHint`On the other machine: ${citeCommand("import", { path: "FILE" })}.`),
    );
  },
});
