import { citeCommand, createHint } from "../../base/hints.ts";
import { initializeProject } from "../../services/project/initialize.ts";
import { renderIndexSummary } from "../../views/index_status.ts";
import { joinLines, renderWarnings } from "../../views/layout.ts";
import { PATH, toBindingTarget } from "../fields/project.ts";
import { lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Register a repository as a project",
  details:
    "It also builds the code index, and writes nothing into the repository. A directory that is already a project stays as it is.",
  examples: ["istok init", "istok init ~/code/shop --name shop"],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  toolName: "project_init",
  core: {
    description: "Register this repository.",
    arguments: { name: "Project name", dir: "Repository path" },
  },
  input: { path: PATH, name: lineField("The project's name; the default is the directory's") },
  run: ({ path, name }, context) =>
    // Only the CLI builds the index here: an MCP client may never need it.
    initializeProject(context, { ...toBindingTarget(context, path), name, buildsIndex: context.frontEnd === "cli" }),
  view: ({ project, created, index, suggested_checks, warnings }, style) =>
    joinLines(
      `${created ? "Registered" : "Already registered:"} ${style.colorize("strong", project.name)} at ${project.root}.`,
      index && renderIndexSummary(index, style),
      renderWarnings(style, warnings),
      suggested_checks.length > 0 && "To make these pass before any task is done, run:",
      ...suggested_checks.map((command) => `  ${style.colorize("accent", command)}`),
      style.hint(createHint`Next: ${citeCommand("task start", { title: "What to do" })}.`),
      created && style.reader !== "model" &&
        style.hint(createHint`To join or share a team's tasks: ${citeCommand("sync enable")}.`),
    ),
});
