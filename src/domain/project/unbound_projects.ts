import { getHomeDirectory } from "../../base/data_paths.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { tryResolveRealPath } from "../../system/git/worktrees.ts";

/** A project without a usable root, which may belong to an unregistered directory. */
export interface UnboundProject {
  name: string;
  root: string | null;
  known_commit: string | null;
  deleted_at: string | null;
}

export function isRootOrHomeDirectory(directory: string): boolean {
  return directory === "/" || directory === tryResolveRealPath(getHomeDirectory() ?? "/");
}

/** Returns projects that are deleted, or whose root is null or no longer exists. */
export function listUnboundProjects(tx: Tx): UnboundProject[] {
  return tx.db.all<UnboundProject>("SELECT name, root, known_commit, deleted_at FROM projects ORDER BY updated_at DESC")
    .filter(({ root, deleted_at }) => deleted_at || !root || !statIfPresent(root));
}
