import type { VNode } from "preact";
import { useProjects } from "./projects.ts";

/** The name of project id. Renders nothing if there is only one project. */
export function ProjectName({ id }: { id: string }): VNode | null {
  const projects = useProjects();
  if (projects.length < 2) return null;
  return (
    <span class="actor muted">
      <span class="truncate">{projects.find((project) => project.id === id)?.name}</span>
    </span>
  );
}
