import { renameProject } from "../../domain/project/registry.ts";
import { createProjectChangeView } from "../../views/projects.ts";
import { OTHER_PROJECT } from "../fields/project.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Rename a project",
  examples: ["istok project rename storefront"],
  effect: "write",
  role: "admin",
  input: { name: makeRequired(lineField("The new name", { positional: "NAME" })), project: OTHER_PROJECT },
  async run(input, context) {
    const project = await context.resolveProject(input.project);
    return { project: await context.write((tx) => renameProject(tx, project, input.name)) };
  },
  view: createProjectChangeView("Renamed to"),
});
