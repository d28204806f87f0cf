import type { Tx } from "../../store/store.ts";

/** A worktree that Istok created for a task. */
export interface TaskWorktree {
  task_id: string;
  root: string;
  /** The project's directory in the worktree. It differs from root if the project is a subdirectory of its repository. */
  checkout: string;
  branch: string;
  /** 1 once the included files are copied and worktree_setup has succeeded. */
  is_set_up: number;
}

export function findTaskWorktree(tx: Tx, taskId: string): TaskWorktree | undefined {
  return tx.db.get<TaskWorktree>("SELECT * FROM worktrees WHERE task_id = ?", taskId);
}

export function listTaskWorktrees(tx: Tx, projectId: string): TaskWorktree[] {
  const sql =
    "SELECT w.* FROM worktrees w CROSS JOIN tasks t ON t.id = w.task_id WHERE t.project_id = ? ORDER BY t.number";
  return tx.db.all<TaskWorktree>(sql, projectId);
}

export function saveTaskWorktree(tx: Tx, worktree: TaskWorktree): void {
  deleteTaskWorktree(tx, worktree.task_id);
  tx.db.insert("worktrees", { ...worktree });
}

export function deleteTaskWorktree(tx: Tx, taskId: string): void {
  tx.db.run("DELETE FROM worktrees WHERE task_id = ?", taskId);
}
