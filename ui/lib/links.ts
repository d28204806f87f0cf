import { getShortId } from "./format.ts";

export type Section = "tasks" | "runs" | "reviews" | "sync" | "context" | "knowledge" | "code";
export type Parameters = Record<string, string | undefined>;

export function appendParameters(path: string, parameters: Parameters): string {
  const query = new URLSearchParams(Object.entries(parameters).filter((pair): pair is [string, string] => !!pair[1]));
  return query.size > 0 ? `${path}?${query}` : path;
}

/** The URL contains the project's ID instead of its name, so that bookmarks stay valid after a rename. */
export function buildSectionLink(project: string, section: Section, parameters: Parameters = {}): string {
  return appendParameters(`/projects/${getShortId(project)}/${section}`, parameters);
}

export function buildTaskLink(project: string, task: number | string): string {
  return `${buildSectionLink(project, "tasks")}/${task}`;
}

export function buildReviewLink(project: string, task: number | string): string {
  return `${buildSectionLink(project, "reviews")}/${task}`;
}

export function buildEntryLink(project: string, section: "context" | "knowledge", id: string): string {
  return `${buildSectionLink(project, section)}/${getShortId(id)}`;
}

export function buildRunLink(project: string, id: string, parameters: Parameters = {}): string {
  return appendParameters(`${buildSectionLink(project, "runs")}/${getShortId(id)}`, parameters);
}

/** `name` is a symbol or a file. */
export function buildGraphLink(project: string, name: string): string {
  return buildSectionLink(project, "code", { view: "graph", q: name });
}
