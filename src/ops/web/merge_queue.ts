import { formatCommandLine } from "../../base/command_syntax.ts";
import { listMergeQueue } from "../../domain/merge/queue.ts";
import { isReviewRequired } from "../../domain/review/reviews.ts";
import { refreshMergeStatus } from "../../services/submission/refresh_status.ts";
import { loadTargetBranch } from "../../services/submission/target_branch.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the unmerged tasks in the order in which they would merge",
  input: {},
  async run(_input, context) {
    const project = await context.resolveProject();
    await refreshMergeStatus(context, project);
    const target = project.root ? await loadTargetBranch(context, project.id, project.root) : undefined;
    const readyIds = new Set<string>();
    const entries = await context.read((tx) =>
      listMergeQueue(tx, project.id).map(({ task, submission, prerequisites }) => {
        const waits_for = prerequisites.filter(({ id }) => !readyIds.has(id)).map(({ number }) => number);
        const conditions = {
          other_machine: !submission,
          missing: task.merge_status === "missing",
          review_required: isReviewRequired(tx, task),
          waiting: waits_for.length > 0,
        };
        const status: keyof typeof conditions | "ready" =
          (Object.keys(conditions) as (keyof typeof conditions)[]).find((name) => conditions[name]) ?? "ready";
        if (status === "ready") readyIds.add(task.id);
        return { task, status, waits_for };
      })
    );
    const numbers = entries.filter(({ status }) => status === "ready").map(({ task }) => task.number);
    const command = numbers.length > 0 ? `${formatCommandLine("task merge", {})} ${numbers.join(" ")}` : null;
    return { target: target?.name ?? null, entries, command };
  },
});
