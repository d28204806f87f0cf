import { createTaskChangeView } from "../../views/tasks.ts";
import { DIFF_ID, TASK_TARGET } from "../fields/task.ts";
import { listField, longTextField, makeRequired, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Reopen a done task with feedback, which leads its next claim",
  details:
    "The task keeps its work. In a comment, LINE may be a range such as 12-15, and a minus sign before it selects the old file.",
  examples: [
    'istok task request-changes 12 --body "Keep the fragment too"',
    'istok task request-changes 12 --body "One detail" --comment "src/redirect.ts:1=Name the parameter"',
  ],
  effect: "write",
  role: "supervisor",
  input: {
    ...TASK_TARGET,
    body: makeRequired(longTextField("What must change, in Markdown")),
    comment: listField(textField("A comment on a line, as PATH:LINE=TEXT", { aliases: ["comments"], isMasked: true })),
    diff_id: DIFF_ID,
  },
  async run(input, context) {
    const { requestTaskChanges } = await import("../../services/review/request_changes.ts");
    return requestTaskChanges(context, await context.resolveProject(), input);
  },
  view: createTaskChangeView("Requested changes to"),
});
