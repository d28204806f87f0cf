import { findProject } from "../../domain/project/projects.ts";
import { restoreProject } from "../../domain/project/registry.ts";
import { loadBinding } from "../../services/project/binding.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { createProjectChangeView } from "../../views/projects.ts";
import { PATH, PROJECT, toBindingTarget } from "../fields/project.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Bring back a deleted project",
  examples: ["istok project restore shop", "istok project restore shop ~/code/shop"],
  effect: "write",
  role: "admin",
  frontEnds: ["cli", "mcp"],
  input: {
    project: PROJECT,
    path: { ...PATH, description: "Its directory; the default is the one it had, or the current one if that is gone" },
  },
  async run(input, context) {
    const project = await context.read((tx) => findProject(tx, input.project, "deleted"));
    const keepsRoot = !input.path && project.root && statIfPresent(project.root);
    const binding = keepsRoot ? undefined : await loadBinding(context.actor, toBindingTarget(context, input.path));
    return { project: await context.write((tx) => restoreProject(tx, project, binding)) };
  },
  view: createProjectChangeView("Restored"),
});
