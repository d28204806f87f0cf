import { rebindProject } from "../../domain/project/registry.ts";
import { loadBinding } from "../../services/project/binding.ts";
import { createProjectChangeView } from "../../views/projects.ts";
import { PATH, PROJECT, toBindingTarget } from "../fields/project.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Bind a project to the directory that its repository is in now",
  details: "Use it after moving a repository or importing a project. Tasks, history and open runs stay attached.",
  examples: ["istok project rebind shop", "istok project rebind shop ~/code/shop"],
  effect: "write",
  role: "admin",
  frontEnds: ["cli", "mcp"],
  input: { project: PROJECT, path: PATH },
  async run(input, context) {
    const project = await context.resolveProject(input.project);
    const binding = await loadBinding(context.actor, toBindingTarget(context, input.path));
    return { project: await context.write((tx) => rebindProject(tx, project, binding)) };
  },
  view: createProjectChangeView("Rebound"),
});
