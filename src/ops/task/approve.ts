import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { findSubmission } from "../../domain/merge/submissions.ts";
import { approveTask } from "../../domain/review/reviews.ts";
import { findTask } from "../../domain/task/tasks.ts";
import { joinLines } from "../../views/layout.ts";
import { formatMergeStep } from "../../views/review.ts";
import { formatTaskName } from "../../views/tasks.ts";
import { EXPECTED_REVISION } from "../fields/common.ts";
import { DIFF_ID, TASK_IDS } from "../fields/task.ts";
import { longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Approve the work of done tasks, so that it can merge",
  details: "An approval is for one diff: if the task is finished again with other changes, it no longer applies.",
  examples: ["istok task approve 12", 'istok task approve 12 13 --note "Read both"'],
  effect: "write",
  role: "supervisor",
  input: {
    task_id: makeRequired(TASK_IDS),
    note: longTextField("A remark for the task's history"),
    diff_id: DIFF_ID,
    expected_revision: EXPECTED_REVISION,
  },
  async run({ task_id, note, diff_id, expected_revision }, context) {
    if (task_id.length > 1 && (diff_id ?? expected_revision) !== undefined) {
      throw new UsageError(
        "diff_id and expected_revision apply to one task.",
        createHint`Approve one task at a time, or omit ${citeArgument("diff_id")}.`,
      );
    }
    const { id } = await context.resolveProject();
    return context.write((tx) => {
      const tasks = task_id.map((reference) =>
        approveTask(tx, findTask(tx, id, reference, expected_revision), note, diff_id)
      );
      const [task] = tasks;
      return { task, tasks, on_other_machine: !!task.merge_status && !findSubmission(tx, task.id) };
    });
  },
  view: ({ task, tasks, on_other_machine }, style) =>
    joinLines(
      ...tasks.map((approved) => `Approved ${formatTaskName(approved, style)}`),
      formatMergeStep(task, style, on_other_machine),
    ),
});
