import { addToHistory } from "../../services/task/history.ts";
import { createTaskChangeView } from "../../views/tasks.ts";
import { TASK_TARGET } from "../fields/task.ts";
import { longTextField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Add a comment to a task",
  examples: ['istok task comment 12 --body "Only seen behind the proxy"'],
  effect: "write",
  input: { ...TASK_TARGET, body: makeRequired(longTextField("The comment, in Markdown")) },
  async run(input, context) {
    const project = await context.resolveProject();
    return addToHistory(context, project, await context.resolveCallerCheckouts(project.id), input, "comment");
  },
  view: createTaskChangeView("Commented on"),
});
