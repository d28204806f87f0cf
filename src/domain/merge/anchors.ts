import type { Tx } from "../../store/store.ts";

/** A commit that contains merged work, and the branch that it was merged into. */
export interface MergedCommit {
  target: string;
  merge_commit: string;
}

/**
 * The merge_commit of every merged submission is an ancestor of an anchor with the same target. So while a target
 * contains its anchors, all of its merged work is still there, however many tasks that is.
 */
export interface MergeAnchor extends MergedCommit {
  /** The state of the target's references when it last contained merge_commit. */
  signature: string | null;
}

export function listMergeAnchors(tx: Tx, projectId: string): MergeAnchor[] {
  return tx.db.all("SELECT target, merge_commit, signature FROM merge_anchors WHERE project_id = ?", projectId);
}

export function addMergeAnchor(tx: Tx, taskId: string, { target, merge_commit }: MergedCommit): void {
  tx.db.run(
    `INSERT OR REPLACE INTO merge_anchors (project_id, target, merge_commit)
     SELECT project_id, ?, ? FROM tasks WHERE id = ?`,
    ...[target, merge_commit, taskId],
  );
}

/** Anchors that another process has added since `previous` was read are kept. */
export function replaceMergeAnchors(tx: Tx, projectId: string, previous: MergeAnchor[], next: MergeAnchor[]): void {
  for (const { target, merge_commit } of previous) {
    tx.db.run(
      "DELETE FROM merge_anchors WHERE project_id = ? AND target = ? AND merge_commit = ?",
      ...[projectId, target, merge_commit],
    );
  }
  for (const { target, merge_commit, signature } of next) {
    tx.db.run("INSERT OR IGNORE INTO merge_anchors VALUES (?, ?, ?, ?)", projectId, target, merge_commit, signature);
  }
}

const MERGED_INTO_TARGET = `target = :target AND merge_commit IS NOT NULL
  AND (SELECT project_id FROM tasks WHERE id = task_id) = :project`;

/** Returns the distinct merge_commit values of the project's submissions that are merged into `target`. */
export function listMergedCommits(tx: Tx, project: string, target: string): string[] {
  return tx.db.values(`SELECT DISTINCT merge_commit FROM submissions WHERE ${MERGED_INTO_TARGET}`, { project, target });
}

/** Makes the work that `commits` had merged into `target` be located again, when its task is next read. */
export function clearMergeCommits(tx: Tx, project: string, target: string, commits: string[]): void {
  if (commits.length === 0) return;
  tx.db.run(
    `UPDATE submissions SET merge_commit = NULL, signature = NULL
     WHERE merge_commit IN (SELECT value FROM json_each(:commits)) AND ${MERGED_INTO_TARGET}`,
    { project, target, commits: JSON.stringify(commits) },
  );
}
