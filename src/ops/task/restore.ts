import { checkTaskRevision, findAnyTask } from "../../domain/task/tasks.ts";
import { restoreTask } from "../../domain/task/transitions.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { REASON, TASK_TARGET } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Bring back a deleted task",
  examples: ["istok task restore 12"],
  effect: "write",
  role: "admin",
  input: { ...TASK_TARGET, reason: REASON },
  async run(input, context) {
    const project = await context.resolveProject();
    return context.write((tx) => {
      const task = findAnyTask(tx, project.id, input.task_id);
      checkTaskRevision(task, input.expected_revision);
      return { task: restoreTask(tx, task, input.reason) };
    });
  },
  view: createTaskChangeView("Restored"),
});
