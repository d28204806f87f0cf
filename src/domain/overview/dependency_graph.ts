import type { Tx } from "../../store/store.ts";
import { selectTasks, type TaskSummary } from "../task/tasks.ts";

/** A graph with more tasks is unreadable. */
const MAX_TASKS = 60;
const MAX_EDGES = 4 * MAX_TASKS;

export interface DependencyEdge {
  task_id: string;
  blocker_id: string;
}

export interface DependencyGraph {
  tasks: TaskSummary[];
  links: DependencyEdge[];
  /** True if tasks or edges were omitted because of MAX_TASKS or MAX_EDGES. */
  truncated: boolean;
}

/** Traverses dependencies breadth-first from focusId, or from the highest-priority open tasks if it is undefined. */
export function loadDependencyGraph(tx: Tx, projectId: string, focusId?: string): DependencyGraph {
  const visited = new Set<string>();
  let truncated = false;
  for (const start of focusId ? [focusId] : listOpenTasksWithBlockers(tx, projectId)) {
    const queue = new Set(visited.has(start) ? [] : [start]);
    for (const id of queue) {
      if ((truncated = visited.size === MAX_TASKS)) break;
      visited.add(id);
      for (const next of listNeighbors(tx, id, !!focusId)) if (!visited.has(next)) queue.add(next);
    }
    if (truncated) break;
  }
  const ids = JSON.stringify([...visited]);
  const links = tx.db.all<DependencyEdge>(
    `SELECT task_id, blocker_id FROM dependencies
     WHERE task_id IN (SELECT value FROM json_each(:ids)) AND +blocker_id IN (SELECT value FROM json_each(:ids))`,
    { ids },
  );
  return {
    tasks: selectTasks(tx, "WHERE t.id IN (SELECT value FROM json_each(?)) ORDER BY t.number", ids),
    links: links.slice(0, MAX_EDGES),
    truncated: truncated || links.length > MAX_EDGES,
  };
}

function listOpenTasksWithBlockers(tx: Tx, projectId: string): string[] {
  return tx.db.values(
    `SELECT id FROM tasks t WHERE project_id = ? AND state IN ('in_progress', 'ready', 'blocked') AND EXISTS (
       SELECT 1 FROM dependencies d JOIN tasks blocker ON blocker.id = d.blocker_id
       WHERE d.task_id = t.id AND blocker.deleted_at IS NULL)
     ORDER BY rank LIMIT ${MAX_TASKS + 1}`,
    projectId,
  );
}

/** Edges between two closed tasks are followed only if includeClosedEdges is true. */
function listNeighbors(tx: Tx, id: string, includeClosedEdges: boolean): string[] {
  return tx.db.values(
    `SELECT other.id FROM tasks own, tasks other
     WHERE own.id = :id AND other.deleted_at IS NULL AND (:history OR own.outcome IS NULL OR other.outcome IS NULL)
       AND other.id IN (SELECT blocker_id FROM dependencies WHERE task_id = :id
         UNION ALL SELECT task_id FROM dependencies WHERE blocker_id = :id)
     ORDER BY other.number`,
    { id, history: Number(includeClosedEdges) },
  );
}
