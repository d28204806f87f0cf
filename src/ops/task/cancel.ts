import { cancelTaskAndRun } from "../../services/task/cancel_task.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_TARGET } from "../fields/task.ts";
import { booleanField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Close a task without doing it",
  details: "Its open run ends too, and the tasks that waited for it no longer do.",
  examples: ['istok task cancel 12 --reason "The page is being removed"'],
  effect: "destroy",
  input: {
    ...TASK_TARGET,
    reason: REASON,
    if_unclaimed: booleanField("Reject if an agent holds a lease on it", { frontEnds: ["http"] }),
  },
  run: async (input, context) => cancelTaskAndRun(context, await context.resolveProject(), context.role, input),
  view: createTaskChangeView("Cancelled"),
});
