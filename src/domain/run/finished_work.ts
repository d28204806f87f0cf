import type { Tx } from "../../store/store.ts";

/** A task's text, and the files that its successful run changed. `key` is the run's ID. */
export interface FinishedWork {
  key: string;
  subject: string;
  body: string;
  paths: string[];
}

const MAX_RUNS = 500;
const MAX_DESCRIPTION_LENGTH = 2000;

/** Returns the project's latest successful runs of done tasks, newest first. */
export function listFinishedWork(tx: Tx, projectId: string): FinishedWork[] {
  return tx.db.objects<FinishedWork>(
    `SELECT json_object(
       'key', r.id, 'subject', t.title,
       'body', concat_ws(char(10), r.summary, substr(t.description, 1, ${MAX_DESCRIPTION_LENGTH})),
       'paths', json((SELECT json_group_array(value ->> 'path') FROM json_each(r.evidence, '$.changed_files'))))
     FROM runs r JOIN tasks t ON t.id = r.task_id
     WHERE r.project_id = ? AND r.status = 'succeeded' AND t.state = 'done' AND t.deleted_at IS NULL
     ORDER BY r.started_at DESC LIMIT ${MAX_RUNS}`,
    projectId,
  );
}
