import { loadProjectOverview } from "../../domain/overview/project_overview.ts";
import { findProject } from "../../domain/project/projects.ts";
import { joinLines } from "../../views/layout.ts";
import { formatRunCounts, formatTaskCounts, UNBOUND_ROOT_LABEL } from "../../views/projects.ts";
import { OTHER_PROJECT } from "../fields/project.ts";
import { booleanField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Show the current project, or a named one",
  examples: ["istok project show", "istok project show shop"],
  effect: "read",
  toolName: "project_current",
  input: {
    project: { ...OTHER_PROJECT, positional: "PROJECT" },
    deleted: booleanField("Prefer a deleted project of that name"),
  },
  async run(input, context) {
    const reference = input.project ?? (await context.resolveProject()).id;
    const project = await context.read((tx) =>
      loadProjectOverview(tx, findProject(tx, reference, input.deleted ? "deleted" : "active"))
    );
    const callerCheckout = await context.findCheckoutAt(context.directory);
    return {
      project,
      checkout: callerCheckout?.project.id === project.id ? callerCheckout.checkout : project.root,
      database: context.paths.database,
    };
  },
  view: ({ project, checkout, database }, style) =>
    joinLines(
      style.colorize("strong", project.name) + (project.deleted_at ? " (deleted)" : ""),
      `ID:        ${project.id}`,
      `Root:      ${project.root ?? UNBOUND_ROOT_LABEL}`,
      checkout !== project.root && `Checkout:  ${checkout}`,
      `Tasks:     ${formatTaskCounts(project)}`,
      `Runs:      ${formatRunCounts(project, style) || "none open"}`,
      `Activity:  ${style.formatTime(project.last_activity_at)}`,
      `Database:  ${database}`,
    ),
});
