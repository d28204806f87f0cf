import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint } from "../../base/hints.ts";
import { canContinueRun } from "../../domain/run/leases.ts";
import { findOpenRun } from "../../domain/run/runs.ts";
import { buildTaskEdit, DEFAULT_PRIORITY, editTask, reviseTask, type TaskEdit } from "../../domain/task/editing.ts";
import { listBlockers, removeDependency } from "../../domain/task/relations.ts";
import { changeTask } from "../../services/task/change_task.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_FIELDS, TASK_TARGET } from "../fields/task.ts";
import { enumField, listField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

const CLEARED_VALUES = {
  description: { description: "" },
  acceptance_criteria: { acceptance_criteria: "" },
  notes: { notes: "" },
  priority: { priority: DEFAULT_PRIORITY },
  label: { labels: [] },
  labels: { labels: [] },
  assignee: { assignee: null },
  parent: { parent: null },
  blocked_by: {},
} satisfies Record<string, TaskEdit>;

const TEXT_FIELDS = ["title", "description", "acceptance_criteria", "notes"] as const;

export default defineOperation({
  summary: "Change a task's text, priority, labels or links",
  details: concatHints(
    createHint`Replacing text needs ${citeArgument("expected_revision")}, and the old text stays in the history. `,
    createHint`${citeArgument("label")} replaces the labels; ${citeArgument("blocked_by")} adds to the blockers.`,
  ),
  examples: [
    'istok task update 12 --title "Fix both redirects" --expected-revision 1',
    "istok task update 12 --priority 0 --clear parent",
  ],
  effect: "write",
  input: {
    ...TASK_TARGET,
    ...TASK_FIELDS,
    clear: listField(enumField("A field to empty", Object.keys(CLEARED_VALUES) as (keyof typeof CLEARED_VALUES)[])),
    reason: REASON,
  },
  async run(input, context) {
    const project = await context.resolveProject();
    const { cwdCheckout, explicitCheckout } = await context.resolveCallerCheckouts(project.id);
    return changeTask(context, project, input, (tx, task) => {
      const inputEntries = Object.entries(buildTaskEdit(tx, task.project_id, input)).filter(([, value]) =>
        value !== undefined
      );
      const edit: TaskEdit = Object.assign(
        {},
        ...(input.clear ?? []).map((field) => CLEARED_VALUES[field]),
        Object.fromEntries(inputEntries),
      );
      if (input.expected_revision === undefined && TEXT_FIELDS.some((field) => field in edit)) {
        throw new UsageError(
          `Replacing the text of task ${task.number} requires expected_revision.`,
          createHint`It is at revision ${task.revision}: check it with ${
            citeCommand("task show", { task_id: task.number })
          }, then add ${citeArgument("expected_revision")}.`,
          { field: "expected_revision" },
        );
      }
      const removedBlockers = input.clear?.includes("blocked_by") ? listBlockers(tx, task.id) : [];
      for (const blocker of removedBlockers) removeDependency(tx, task, blocker);
      // An edit by the holder of the open run is linked to it, and so is not delivered to it as someone else's.
      const run = findOpenRun(tx, task.id);
      const isOwnRun = run && canContinueRun(tx, run, { cwdCheckout: explicitCheckout ?? cwdCheckout });
      const edited = editTask(tx, task, edit, { body: input.reason, runId: isOwnRun ? run.id : undefined });
      return edited === task && removedBlockers.length > 0 ? reviseTask(tx, task) : edited;
    });
  },
  view: createTaskChangeView("Updated"),
});
