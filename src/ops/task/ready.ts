import { citeCommand, createHint } from "../../base/hints.ts";
import { listTasks } from "../../domain/task/listing.ts";
import { createTaskListView } from "../../views/tasks.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { FILTER_FIELDS } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List the tasks that can be claimed now, best first",
  details: "The order is by priority, then by age. A task whose lease has expired is ready again, marked stale.",
  examples: ["istok task ready", "istok task ready --label auth --limit 5"],
  effect: "read",
  input: { ...FILTER_FIELDS, ...PAGE },
  async run(input, context) {
    const { id } = await context.resolveProject();
    const states = (input.state ?? ["ready"]).filter((state) => state === "ready");
    return context.read((tx) => listTasks(tx, id, { states, labels: input.label }, toPage(input)));
  },
  view: createTaskListView(createHint`No task is ready. See the others with ${citeCommand("task list")}.`),
});
