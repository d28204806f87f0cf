import { Activity, Columns3, LayoutGrid, type LucideIcon, Plus, SunMoon, Workflow } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { toSentenceCase } from "../lib/format.ts";
import { buildSectionLink } from "../lib/links.ts";
import { createTask } from "../domain/task/task_editor.tsx";
import { type Project, useCurrentProject, useProjects } from "../domain/project/projects.ts";
import { SECTIONS } from "./sections.ts";
import { switchTheme } from "./theme.ts";

export interface Command {
  label: string;
  icon: LucideIcon;
  /** Secondary text displayed beside the label. */
  detail?: string;
  keys?: string;
  run(): void;
}

/** Returns the project for shortcuts and the palette: the one in the URL, or else the most recently active one. */
export function useActiveProject(): Project | undefined {
  const projectsByActivity = useProjects().toSorted((a, b) =>
    Date.parse(b.last_activity_at) - Date.parse(a.last_activity_at)
  );
  return useCurrentProject() ?? projectsByActivity[0];
}

/** Returns the commands of the palette, with their keyboard shortcuts. */
export function useCommands(): Command[] {
  const { route } = useLocation();
  const activeProject = useActiveProject();
  const createNavigator = (href: string) => (): void => route(href);
  const buildPageCommands = ({ id, name }: Project): Command[] =>
    [
      ...SECTIONS.map(({ section, icon, key }) => ({
        label: toSentenceCase(section),
        icon,
        keys: `g ${key}`,
        run: createNavigator(buildSectionLink(id, section)),
      })),
      {
        label: "Board",
        icon: Columns3,
        keys: "g b",
        run: createNavigator(buildSectionLink(id, "tasks", { view: "board" })),
      },
      {
        label: "Dependency graph",
        icon: Workflow,
        keys: "g d",
        run: createNavigator(buildSectionLink(id, "tasks", { view: "graph" })),
      },
    ].map((command) => ({ ...command, detail: name, keys: id === activeProject?.id ? command.keys : undefined }));
  return [
    ...activeProject
      ? [
        { label: "New task", icon: Plus, detail: activeProject.name, keys: "c", run: () => createTask(activeProject) },
        ...buildPageCommands(activeProject),
      ]
      : [],
    { label: "Overview", icon: LayoutGrid, keys: "g o", run: createNavigator("/") },
    { label: "All runs", icon: Activity, keys: "g a", run: createNavigator("/runs") },
    { label: "Switch theme", icon: SunMoon, run: switchTheme },
    ...useProjects().filter((project) => project !== activeProject).flatMap(buildPageCommands),
  ];
}
