import type { ProjectOverview } from "../domain/overview/project_overview.ts";
import type { Project } from "../domain/project/projects.ts";
import { TASK_STATES } from "../domain/task/tasks.ts";
import type { Style } from "./style.ts";

export const UNBOUND_ROOT_LABEL = "(waiting for `istok project rebind`)";

/** Returns the view of an operation that changes a project. `verb` is, for example, "Renamed". */
export function createProjectChangeView(verb: string): (result: { project: Project }, style: Style) => string {
  return ({ project }, style) =>
    `${verb} ${style.colorize("strong", project.name)} at ${project.root ?? UNBOUND_ROOT_LABEL}.`;
}

export function formatTaskCounts({ tasks }: ProjectOverview): string {
  const parts = TASK_STATES.filter((state) => tasks[state]).map((state) =>
    `${tasks[state]} ${state.replace("_", " ")}`
  );
  return parts.join(", ") || "no tasks";
}

export function formatRunCounts({ running_runs, stale_runs }: ProjectOverview, style: Style): string {
  const parts = [
    running_runs && `${running_runs} running`,
    stale_runs && style.colorize("warning", `${stale_runs} stale`),
  ];
  return parts.filter(Boolean).join(", ");
}
