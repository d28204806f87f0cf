import type { Project } from "../../domain/project/projects.ts";

/** A project, and the caller's checkout of it. `checkout` is undefined if it has no directory on this machine. */
export interface ProjectScope {
  project: Project;
  checkout: string | undefined;
}
