import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { listRunSummaries, NEWEST_FIRST, type RunStatus, type RunSummary } from "./runs.ts";

/** `stale` and `active` partition `running` by whether the lease has expired. */
type StatusFilter = RunStatus | "stale" | "active";

export interface RunFilter {
  projectIds: string[];
  taskId?: string;
  statuses?: StatusFilter[];
}

export function countRuns(tx: Tx, projectId: string, status?: StatusFilter): number {
  return tx.db.value(
    `SELECT total(count) FROM run_counts WHERE project_id = ? AND ${buildStatusCondition(status)}`,
    projectId,
  )!;
}

/** Returns one page of the matching runs, newest first. */
export function listRuns(
  tx: Tx,
  { projectIds, taskId, statuses }: RunFilter,
  page: Page,
): { runs: RunSummary[]; total: number } {
  const distinctStatuses = statuses?.filter((status) =>
    (status !== "stale" && status !== "active") || !statuses.includes("running")
  );
  const newest: { id: string; started_at: string }[] = [];
  let total = 0;
  // Each (project, status) pair is one index range, so only its first offset + limit rows are read.
  for (const scope of taskId ? [taskId] : projectIds) {
    for (const status of distinctStatuses ?? [undefined]) {
      const source = `FROM runs r WHERE ${taskId ? "task_id" : "project_id"} = ? AND ${buildStatusCondition(status)}`;
      total += taskId ? tx.db.value<number>(`SELECT count(*) ${source}`, scope)! : countRuns(tx, scope, status);
      const sql = `SELECT id, started_at ${source} ${NEWEST_FIRST} LIMIT ?`;
      for (const row of tx.db.all<typeof newest[0]>(sql, scope, page.offset + page.limit)) newest.push(row);
    }
  }
  newest.sort((a, b) => a.started_at < b.started_at ? 1 : a.started_at > b.started_at ? -1 : 0);
  return { runs: listRunSummaries(tx, newest.slice(page.offset, page.offset + page.limit).map(({ id }) => id)), total };
}

function buildStatusCondition(status: StatusFilter | undefined): string {
  if (status === "stale" || status === "active") return `status = 'running' AND stale = ${Number(status === "stale")}`;
  return status === undefined ? "true" : `status = '${status}'`;
}
