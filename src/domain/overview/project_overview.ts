import type { Tx } from "../../store/store.ts";
import type { Project } from "../project/projects.ts";
import { countRuns } from "../run/listing.ts";
import { countTasks, type TaskCounts } from "../task/listing.ts";

export interface ProjectOverview extends Project {
  tasks: TaskCounts & { total: number };
  running_runs: number;
  stale_runs: number;
  last_activity_at: string;
}

export function loadProjectOverview(tx: Tx, project: Project): ProjectOverview {
  const counts = countTasks(tx, project.id);
  const lastEventAt = tx.db.value<string | null>("SELECT max(created_at) FROM events WHERE project_id = ?", project.id);
  return {
    ...project,
    tasks: { ...counts, total: Object.values(counts).reduce((sum, count) => sum + count) },
    running_runs: countRuns(tx, project.id, "active"),
    stale_runs: countRuns(tx, project.id, "stale"),
    last_activity_at: lastEventAt ?? project.updated_at,
  };
}
