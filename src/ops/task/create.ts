import { buildTaskEdit, createTask, DEFAULT_PRIORITY } from "../../domain/task/editing.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { TASK_FIELDS } from "../fields/task.ts";
import { makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Create a task",
  examples: [
    'istok task create --title "Fix the login redirect" --label auth --priority 1',
    'istok task create --title "Document the redirect" --description-file notes.md --blocked-by 1',
  ],
  effect: "write",
  core: {
    description: "Record work for later.",
    arguments: {
      title: "One line",
      description: "The problem",
      acceptance_criteria: "What must hold",
      priority: "0 (highest) to 4",
      label: "Labels",
      blocked_by: "Task numbers",
    },
  },
  input: { ...TASK_FIELDS, title: makeRequired(TASK_FIELDS.title) },
  getDefaults: () => ({ priority: DEFAULT_PRIORITY }),
  async run(input, context) {
    const { id } = await context.resolveProject();
    return {
      task: await context.write((tx) => createTask(tx, id, { ...buildTaskEdit(tx, id, input), title: input.title })),
    };
  },
  view: createTaskChangeView("Created"),
});
