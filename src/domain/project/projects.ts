import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatSuggestion } from "../../text/suggestions.ts";

export interface Project {
  id: string;
  name: string;
  /** Null for an imported project that has not been rebound. */
  root: string | null;
  created_at: string;
  updated_at: string;
  deleted_at: string | null;
}

const SELECT_PROJECT = "SELECT id, name, root, created_at, updated_at, deleted_at FROM projects";

export function getProjectById(tx: Tx, id: string): Project {
  return tx.db.get<Project>(`${SELECT_PROJECT} WHERE id = ?`, id)!;
}

export function findProjectByRoot(tx: Tx, root: string): Project | undefined {
  return tx.db.get<Project>(`${SELECT_PROJECT} WHERE root = ? AND deleted_at IS NULL`, root);
}

/** Returns all projects, including deleted ones, ordered by name. */
export function listAllProjects(tx: Tx): Project[] {
  return tx.db.all<Project>(`${SELECT_PROJECT} ORDER BY name COLLATE NOCASE, deleted_at DESC`);
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Finds a project by name or ID. If a deleted and an active project share the name, preferredStatus selects one. */
export function findProject(tx: Tx, reference: string, preferredStatus: "active" | "deleted" = "active"): Project {
  const projects = listAllProjects(tx);
  const matches = projects.filter(({ id, name }) =>
    [id, getShortId(id), name].some((key) => isSameName(key, reference))
  );
  const project = matches.find((match) => !match.deleted_at === (preferredStatus === "active")) ?? matches[0];
  if (project) return project;
  throw new IstokError(
    "project_not_found",
    `There is no project "${truncateToLine(reference, 80)}".${
      formatSuggestion(reference, projects.map(({ name }) => name))
    }`,
    createHint`See ${citeCommand("project list")}.`,
  );
}

export function requireActive(project: Project): Project {
  if (!project.deleted_at) return project;
  const hint = createHint`Restore it with ${citeCommand("project restore", { project: getShortId(project.id) })}.`;
  throw new IstokError("project_not_found", `Project "${project.name}" was deleted.`, hint);
}
