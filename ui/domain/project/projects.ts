import { createContext } from "preact";
import { useLocation } from "preact-iso/router";
import { useContext } from "preact/hooks";
import type { ProjectOverview } from "../../../src/domain/overview/project_overview.ts";
import type { Breadcrumb } from "../../components/page.tsx";
import { getShortId, toSentenceCase } from "../../lib/format.ts";
import { buildSectionLink, type Section } from "../../lib/links.ts";

export type Project = ProjectOverview;

export const ProjectsContext = createContext<Project[]>([]);

export function useProjects(): Project[] {
  return useContext(ProjectsContext);
}

/** Returns the project whose short ID, full ID or name is in the URL path. */
export function useCurrentProject(): Project | undefined {
  const [, pathSegment] = /^\/projects\/([^/]+)/.exec(useLocation().path) ?? [];
  return useProjects().find(({ id, name }) => [getShortId(id), id, encodeURIComponent(name)].includes(pathSegment));
}

/** Returns the breadcrumbs for a page of the project, including section if it is given. */
export function buildBreadcrumbs({ id, name }: Project, section?: Section): Breadcrumb[] {
  const projectBreadcrumb = { label: name, href: `/projects/${getShortId(id)}` };
  return section
    ? [projectBreadcrumb, { label: toSentenceCase(section), href: buildSectionLink(id, section) }]
    : [projectBreadcrumb];
}
