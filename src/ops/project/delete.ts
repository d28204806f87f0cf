import { UsageError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { deleteProject } from "../../domain/project/registry.ts";
import { joinLines } from "../../views/layout.ts";
import { OTHER_PROJECT } from "../fields/project.ts";
import { booleanField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Hide a project and unbind its directory",
  details: "Its tasks, runs and history are kept, and your files are not touched.",
  examples: ["istok project delete --yes", "istok project delete --project shop --yes"],
  effect: "destroy",
  role: "admin",
  input: { project: { ...OTHER_PROJECT, positional: "PROJECT" }, yes: booleanField("Confirm the deletion") },
  async run(input, context) {
    const project = await context.resolveProject(input.project);
    if (!input.yes) {
      const hint = createHint`Confirm with ${
        citeCommand("project delete", { project: getShortId(project.id), yes: true })
      }.`;
      throw new UsageError(`Deleting "${project.name}" needs confirmation.`, hint);
    }
    return { project: await context.write((tx) => deleteProject(tx, project)) };
  },
  view: ({ project }, style) =>
    joinLines(
      `Deleted ${style.colorize("strong", project.name)}. Its history is kept.`,
      style.hint(createHint`Undo with ${citeCommand("project restore", { project: getShortId(project.id) })}.`),
    ),
});
