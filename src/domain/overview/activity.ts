import type { Tx } from "../../store/store.ts";
import { listAllProjects } from "../project/projects.ts";
import type { TaskEvent } from "../task/events.ts";

const MAX_EXCERPT_LENGTH = 300;

/** A task event without data.changes and with body truncated to MAX_EXCERPT_LENGTH. */
export interface Activity extends TaskEvent {
  project_id: string;
  task_number: number;
  task_title: string;
}

/** The latest events of all active projects, newest first. */
export function listRecentActivity(tx: Tx, limit: number): Activity[] {
  const listProjectActivity = (project: string): Activity[] =>
    tx.db.objects(
      `SELECT json_object('id', e.id, 'kind', kind, 'run_id', run_id, 'actor_id', actor_id, 'actor_name', actor_name,
         'body', substr(body, 1, ${MAX_EXCERPT_LENGTH}), 'data', json_remove(data, '$.changes'),
         'created_at', e.created_at, 'project_id', e.project_id, 'task_number', t.number, 'task_title', t.title)
       FROM events e CROSS JOIN tasks t ON t.id = e.task_id
       WHERE e.project_id = ? AND t.deleted_at IS NULL ORDER BY e.created_at DESC, e.seq DESC LIMIT ?`,
      project,
      limit,
    );
  return listAllProjects(tx).filter((project) => !project.deleted_at).flatMap(({ id }) => listProjectActivity(id))
    .sort((a, b) => b.created_at.localeCompare(a.created_at)).slice(0, limit);
}
