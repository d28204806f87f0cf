import { findStoredEvidence } from "../../domain/evidence/evidence.ts";
import { listLatestRuns, toRunSummary } from "../../domain/run/runs.ts";
import { countEvents, listEvents } from "../../domain/task/events.ts";
import { listBlockers, listChildren, listDependents } from "../../domain/task/relations.ts";
import { findAnyTask } from "../../domain/task/tasks.ts";
import { loadWithMergeStatus } from "../../services/submission/refresh_status.ts";
import { renderTaskPage } from "../../views/task_page.ts";
import { PAGE, TASK_ID, toPage } from "../fields/common.ts";
import { defineOperation } from "../framework/operation.ts";

const MODEL_EVENT_LIMIT = 20;
const MAX_RUNS_DISPLAYED = 100;

export default defineOperation({
  summary: "Show a task with its links, runs, evidence and history",
  examples: ["istok task show 12", "istok task show 12 --limit 10"],
  effect: "read",
  core: {
    description: "Read a task, its runs and history.",
    arguments: { task_id: "Task number", offset: "Rows to skip" },
  },
  input: {
    task_id: TASK_ID,
    limit: { ...PAGE.limit, description: "Maximum history entries, counted from the latest" },
    offset: { ...PAGE.offset, description: "How many of the latest entries to skip" },
  },
  async run(input, context) {
    const project = await context.resolveProject();
    return loadWithMergeStatus(context, project, (tx) => {
      const task = findAnyTask(tx, project.id, input.task_id);
      const total = countEvents(tx, task.id);
      const runs = listLatestRuns(tx, task.id, MAX_RUNS_DISPLAYED).map(toRunSummary);
      return {
        task,
        events: listEvents(tx, task.id, toPage(input, context.frontEnd === "mcp" ? MODEL_EVENT_LIMIT : total)),
        total,
        blockers: listBlockers(tx, task.id),
        dependents: listDependents(tx, task.id),
        children: listChildren(tx, task.id),
        runs,
        evidence: (task.state === "done" && runs[0]?.evidence_level && findStoredEvidence(tx, runs[0].id)) || null,
      };
    }, ({ task, blockers, dependents, children }) => [task, ...blockers, ...dependents, ...children]);
  },
  view: renderTaskPage,
});
