import { isDispatchActor } from "../../base/dispatch_actor.ts";
import { type ContextRecord, listAlwaysRecords } from "../../domain/context/records.ts";
import { formatCheckRequirement, listTaskChecks } from "../../domain/evidence/required_checks.ts";
import type { Project } from "../../domain/project/projects.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { listOwnRuns } from "../../domain/run/leases.ts";
import { listRuns } from "../../domain/run/listing.ts";
import { getRunById, type RunSummary, toRunSummary } from "../../domain/run/runs.ts";
import { findSnapshot } from "../../domain/run/snapshots.ts";
import { listTasks } from "../../domain/task/listing.ts";
import { getTaskById, type Task, type TaskSummary } from "../../domain/task/tasks.ts";
import type { Snapshot } from "../context/snapshot.ts";
import { buildHandoffSummary, type HandoffSummary } from "../run/handoff_summary.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

const MAX_RUNS_DISPLAYED = 20;
const MAX_READY_TASKS_DISPLAYED = 5;
const MAX_DETAILED_RUNS = 2;

export interface OpenRun extends RunSummary {
  own: boolean;
  /** `task` and `handoff` are set only for the caller's latest MAX_DETAILED_RUNS runs. */
  task?: Task;
  handoff?: HandoffSummary | null;
}

export interface SessionSummary {
  project: Project;
  checkout: string;
  /** The caller's own runs, then the latest other runs. */
  runs: OpenRun[];
  total_runs: number;
  /** The current revisions of the always-delivered records, and of the others delivered to the caller's runs. */
  rules: ContextRecord[];
  checks: string[];
  ready: TaskSummary[];
  total_ready: number;
}

/** Hooks pass `ownRunIds`, because they identify the caller's runs by conversation rather than by lease. */
export async function loadSessionSummary(
  context: ServiceContext,
  { project, checkout }: ProjectCheckout,
  ownRunIds?: string[],
): Promise<SessionSummary> {
  const summary = await context.read((tx): SessionSummary => {
    const ownRuns = (ownRunIds?.map((id) => getRunById(tx, id)) ?? listOwnRuns(tx, project.id, checkout))
      .filter((run) => run.status === "running" && run.project_id === project.id);
    const openRuns = listRuns(tx, { projectIds: [project.id], statuses: ["running"] }, {
      limit: MAX_RUNS_DISPLAYED,
      offset: 0,
    });
    // The titles of other tasks may be text that the user has not selected.
    const isDispatched = isDispatchActor(tx.actor);
    if (isDispatched) Object.assign(openRuns, { runs: [], total: ownRuns.length });
    const runs: OpenRun[] = [
      ...ownRuns.map((run) => ({ ...toRunSummary(run), own: true })),
      ...openRuns.runs.filter((run) => !ownRuns.some(({ id }) => id === run.id)).map((run) => ({ ...run, own: false })),
    ];
    const detailedRuns = runs.filter((run) => run.own).slice(0, MAX_DETAILED_RUNS);
    for (const run of detailedRuns) run.task = getTaskById(tx, run.task_id);
    const deliveredRecordIds = detailedRuns.flatMap(({ id }) => findSnapshot<Snapshot>(tx, id)?.records ?? []).map((
      { id },
    ) => id);
    const rules = listAlwaysRecords(tx, project.id, deliveredRecordIds);
    const ready = isDispatched
      ? { tasks: [], total: 0 }
      : listTasks(tx, project.id, { states: ["ready"] }, { limit: MAX_READY_TASKS_DISPLAYED, offset: 0 });
    const checks = listTaskChecks(tx, project.id, detailedRuns.at(0)?.task_id ?? null).map(formatCheckRequirement);
    return {
      project,
      checkout,
      runs,
      total_runs: openRuns.total,
      rules,
      checks,
      ready: ready.tasks,
      total_ready: ready.total,
    };
  });
  for (const run of summary.runs) if (run.task) run.handoff = await buildHandoffSummary(context, run.task_id);
  return summary;
}
