import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { generateId } from "../../base/ids.ts";
import { basename } from "../../base/paths.ts";
import type { SqlValue } from "../../store/database.ts";
import type { Tx } from "../../store/store.ts";
import { getBareRepositoryPath } from "../../system/git/worktrees.ts";
import { findProjectByRoot, getProjectById, isSameName, listAllProjects, type Project } from "./projects.ts";

/** A project's root directory, and a commit that identifies the repository after a move. */
export interface Binding {
  root: string;
  known_commit: string | null;
}

export function registerProject(tx: Tx, binding: Binding, name: string | undefined): Project {
  if (name) requireUniqueName(tx, name);
  const id = generateId();
  const row = { id, name: name ?? findUniqueName(tx, basename(binding.root) || "root"), ...binding };
  tx.db.insert("projects", {
    ...row,
    bare_path: getBareRepositoryPath(binding.root),
    created_at: tx.now,
    updated_at: tx.now,
  });
  return getProjectById(tx, id);
}

export function renameProject(tx: Tx, project: Project, name: string): Project {
  requireUniqueName(tx, name, project);
  return updateProject(tx, project, { name });
}

/** Also updates the checkout of open runs, so that they remain usable after the move. */
export function rebindProject(tx: Tx, project: Project, binding: Binding): Project {
  requireUniqueRoot(tx, binding.root, project);
  tx.db.run(
    "UPDATE runs SET checkout = ? WHERE project_id = ? AND status = 'running' AND checkout = ?",
    binding.root,
    project.id,
    project.root,
  );
  tx.db.run("UPDATE OR REPLACE byproducts SET checkout = ? WHERE checkout = ?", binding.root, project.root);
  // An imported project keeps its imported known_commit, which exists in every clone.
  const importedCommit = !project.root &&
    tx.db.value<string | null>("SELECT known_commit FROM projects WHERE id = ?", project.id);
  return updateProject(tx, project, {
    ...binding,
    bare_path: getBareRepositoryPath(binding.root),
    known_commit: importedCommit || binding.known_commit,
  });
}

export function deleteProject(tx: Tx, project: Project): Project {
  return updateProject(tx, project, { deleted_at: tx.now });
}

export function restoreProject(tx: Tx, project: Project, binding: Binding | undefined): Project {
  if (!project.deleted_at) {
    const hint = createHint`See the deleted ones with ${citeCommand("project list", { deleted: true })}.`;
    throw new IstokError("invalid_transition", `Cannot restore "${project.name}": it is not deleted.`, hint);
  }
  if (binding) rebindProject(tx, project, binding);
  else if (project.root) requireUniqueRoot(tx, project.root, project);
  return updateProject(tx, project, { deleted_at: null, name: findUniqueName(tx, project.name) });
}

/** Returns requestedName, with a suffix (`-2`, `-3`, …) if an active project has that name. */
export function findUniqueName(tx: Tx, requestedName: string): string {
  for (let suffix = 1;; suffix++) {
    const name = suffix === 1 ? requestedName : `${requestedName}-${suffix}`;
    if (!findActiveProjectByName(tx, name)) return name;
  }
}

function updateProject(tx: Tx, project: Project, changes: Record<string, SqlValue>): Project {
  tx.db.update("projects", project.id, { ...changes, updated_at: tx.now });
  return getProjectById(tx, project.id);
}

function findActiveProjectByName(tx: Tx, name: string): Project | undefined {
  return listAllProjects(tx).find((project) => !project.deleted_at && isSameName(project.name, name));
}

function requireUniqueName(tx: Tx, name: string, owner?: Project): void {
  const existing = findActiveProjectByName(tx, name);
  if (!existing || existing.id === owner?.id) return;
  const hint = createHint`Choose another name; ${citeCommand("project list")} shows those in use.`;
  throw new IstokError("invalid_argument", `The name "${name}" belongs to the project at ${existing.root}.`, hint);
}

function requireUniqueRoot(tx: Tx, root: string, owner: Project): void {
  const existing = findProjectByRoot(tx, root);
  if (!existing || existing.id === owner.id) return;
  throw new IstokError(
    "invalid_argument",
    `Cannot bind "${owner.name}" to ${root}: project "${existing.name}" is there.`,
    createHint`Name another directory, or free this one with ${
      citeCommand("project delete", { project: existing.name, yes: true })
    }.`,
  );
}
