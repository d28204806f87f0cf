import { citeCommand, createHint } from "../../base/hints.ts";
import { loadProjectOverview } from "../../domain/overview/project_overview.ts";
import { listAllProjects } from "../../domain/project/projects.ts";
import { formatNextPageHint, joinLines } from "../../views/layout.ts";
import { formatRunCounts, formatTaskCounts, UNBOUND_ROOT_LABEL } from "../../views/projects.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { booleanField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List projects with their tasks, runs and last activity",
  examples: ["istok project list", "istok project list --deleted"],
  effect: "read",
  input: { deleted: booleanField("List the deleted projects instead"), ...PAGE },
  run: (input, context) =>
    context.read((tx) => {
      const projects = listAllProjects(tx).filter((project) => !!project.deleted_at === !!input.deleted);
      const { limit, offset } = toPage(input, projects.length);
      return {
        projects: projects.slice(offset, offset + limit).map((project) => loadProjectOverview(tx, project)),
        total: projects.length,
      };
    }),
  view({ projects, total }, style, input) {
    if (total === 0) {
      return style.hint(
        input.deleted
          ? "No project is deleted."
          : createHint`No projects yet. Register a repository with ${citeCommand("init")}.`,
      );
    }
    const rows = projects.map((project) => [
      style.colorize("strong", project.name),
      project.root ?? UNBOUND_ROOT_LABEL,
      formatTaskCounts(project),
      formatRunCounts(project, style),
      style.formatTime(project.last_activity_at),
    ]);
    return joinLines(
      style.renderTable(["Name", "Root", "Tasks", "Runs", "Activity"], rows),
      formatNextPageHint(style, input, rows.length, total),
    );
  },
});
