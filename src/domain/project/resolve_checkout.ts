import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { isWithinDirectory } from "../../base/paths.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import {
  findWorktree,
  getAncestorDirectories,
  getBareRepositoryPath,
  tryResolveRealPath,
  type Worktree,
} from "../../system/git/worktrees.ts";
import { truncateToLine } from "../../text/format.ts";
import { findProjectByRoot, getProjectById, listAllProjects, type Project } from "./projects.ts";

/** A project and its root directory in one checkout. */
export interface ProjectCheckout {
  project: Project;
  checkout: string;
}

/** Returns path with symlinks resolved. Throws if it is not an existing directory. */
export function requireDirectory(path: string): string {
  const directory = tryResolveRealPath(path);
  if (directory && statIfPresent(directory)?.isDirectory) return directory;
  const hint = createHint`Name an existing directory with ${citeArgument("dir")}; ${
    citeCommand("project list")
  } shows the registered ones.`;
  throw new IstokError(
    "checkout_missing",
    `Cannot use ${truncateToLine(path, 500)}: there is no such directory.`,
    hint,
    {
      path,
    },
  );
}

/**
 * Finds the closest registered root that contains directory (a real path). In a git worktree, matches the corresponding
 * root in the main checkout.
 */
export function findProjectCheckout(tx: Tx, directory: string): ProjectCheckout | undefined {
  const worktree = findWorktree(directory);
  if (!worktree) return findClosestRoot(tx, directory);
  const worktreeRoots = [worktree.root, ...worktree.main ? [worktree.main] : listRegisteredSiblings(tx, worktree)];
  for (const checkout of getAncestorDirectories(directory).filter((path) => isWithinDirectory(worktree.root, path))) {
    for (const worktreeRoot of worktreeRoots) {
      const project = findProjectByRoot(tx, worktreeRoot + checkout.slice(worktree.root.length));
      if (project) return { project, checkout };
    }
    const sql = "SELECT id FROM projects WHERE bare_path = ? AND deleted_at IS NULL";
    const id = !worktree.main && tx.db.value<string>(sql, getBareRepositoryPath(checkout));
    if (id) return { project: getProjectById(tx, id), checkout };
  }
  const enclosing = findClosestRoot(tx, worktree.main ?? directory);
  return enclosing && worktree.isLinked ? { project: enclosing.project, checkout: worktree.root } : enclosing;
}

/**
 * Returns the root to register for directory: the corresponding path in the main checkout, which outlives worktrees.
 */
export function resolveProjectRoot(directory: string): string {
  const worktree = findWorktree(directory);
  return worktree?.main ? worktree.main + directory.slice(worktree.root.length) : directory;
}

/** Returns the roots of the same repository's worktrees that contain a registered project. */
function listRegisteredSiblings(tx: Tx, { commonDirectory }: Worktree): string[] {
  return listAllProjects(tx).flatMap(({ root }) => {
    const sibling = root ? findWorktree(root) : undefined;
    return sibling?.commonDirectory === commonDirectory ? [sibling.root] : [];
  });
}

function findClosestRoot(tx: Tx, directory: string): ProjectCheckout | undefined {
  for (const checkout of getAncestorDirectories(directory)) {
    const project = findProjectByRoot(tx, checkout);
    if (project) return { project, checkout };
  }
}
