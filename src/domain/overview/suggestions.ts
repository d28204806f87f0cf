import type { Tx } from "../../store/store.ts";
import { listAllProjects } from "../project/projects.ts";
import { findTaskMatches } from "../task/matching.ts";
import type { TaskState } from "../task/tasks.ts";

const MAX_SUGGESTIONS = 8;

export interface Suggestion {
  project_id: string;
  number: number;
  title: string;
  state: TaskState;
}

/** Returns the best matches of query in any project, those in preferredProjectId first. */
export function suggestTasks(tx: Tx, query: string, preferredProjectId: string | null): Suggestion[] {
  const projectIds = listAllProjects(tx).filter(({ deleted_at }) => !deleted_at).map(({ id }) => id);
  return findTaskMatches(tx, projectIds, query, {})
    .sort((a, b) => Number(b.project_id === preferredProjectId) - Number(a.project_id === preferredProjectId))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ seq }) => tx.db.get<Suggestion>("SELECT project_id, number, title, state FROM tasks WHERE seq = ?", seq)!);
}
