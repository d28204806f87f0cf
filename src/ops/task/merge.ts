import { UsageError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { renderMergeResult } from "../../views/merge.ts";
import { TASK_IDS } from "../fields/task.ts";
import { booleanField, lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Merge done tasks, after the checks pass on the merged files",
  details:
    "It commits uncommitted work, tests several tasks together and bisects on a failure. A conflict or a failing " +
    "check reopens the task and keeps its work. It never overwrites uncommitted edits, forces or pushes. " +
    "The exit code is 1 unless every task is merged.",
  examples: ["istok task merge 12", "istok task merge --all", "istok task merge 12 13 --into main --dry-run"],
  effect: "execute",
  role: "supervisor",
  input: {
    task_id: TASK_IDS,
    all: booleanField("Every done task whose work is not merged"),
    into: lineField("The branch to merge into, if not the project's target"),
    dry_run: booleanField("Only report conflicts and missing reviews"),
  },
  async run({ task_id, all, into, dry_run }, context) {
    if (!task_id === !all) {
      const hint = createHint`Use ${citeCommand("task merge", { task_id: 12 })} or ${
        citeCommand("task merge", { all: true })
      }.`;
      throw new UsageError("Give either task numbers or all.", hint);
    }
    const { mergeTasks } = await import("../../services/merge/merge_tasks.ts");
    return mergeTasks(context, await context.resolveCheckout(), { references: task_id, into, dryRun: dry_run });
  },
  view: renderMergeResult,
  exitCode: ({ tasks }) => tasks.every(({ outcome }) => outcome === "merged") ? 0 : 1,
});
