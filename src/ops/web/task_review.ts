import { findStoredEvidence } from "../../domain/evidence/evidence.ts";
import { findSubmission } from "../../domain/merge/submissions.ts";
import { REVIEW_FLAGS } from "../../domain/review/flags.ts";
import { getReviewFlags, listReviewEvents } from "../../domain/review/reviews.ts";
import { findOpenRun, listLatestRuns, toRunSummary } from "../../domain/run/runs.ts";
import { findAnyTask } from "../../domain/task/tasks.ts";
import { loadWithMergeStatus } from "../../services/submission/refresh_status.ts";
import { TASK_ID } from "../fields/common.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Show a task's latest run, evidence, review flags, approvals, line comments and merges",
  input: { task_id: TASK_ID },
  async run({ task_id }, context) {
    const project = await context.resolveProject();
    return loadWithMergeStatus(context, project, (tx) => {
      const task = findAnyTask(tx, project.id, task_id);
      const submission = task.merge_status ? findSubmission(tx, task.id) : undefined;
      const run = findOpenRun(tx, task.id) ?? listLatestRuns(tx, task.id, 1).at(0);
      return {
        task,
        run: run ? { ...toRunSummary(run), summary: run.summary } : null,
        evidence: (run?.ended_at && findStoredEvidence(tx, run.id)) || null,
        flags: getReviewFlags(tx, task.id),
        flag_definitions: REVIEW_FLAGS,
        events: listReviewEvents(tx, task.id),
        target: submission?.target ?? null,
        merge_commit: submission?.merge_commit ?? null,
      };
    }, ({ task }) => [task]);
  },
});
