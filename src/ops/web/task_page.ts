import { buildTaskCard } from "../../domain/overview/task_cards.ts";
import { listRuns } from "../../domain/run/listing.ts";
import { defineWebRead } from "../framework/web_read.ts";
import taskShow from "../task/show.ts";

export default defineWebRead({
  summary: "Show a task as `task show` does, with its card and the number of its runs",
  input: taskShow.input,
  async run(input, context) {
    const details = await taskShow.run(input, context);
    const { task } = details;
    return context.read((tx) => ({
      ...details,
      task: { ...task, ...buildTaskCard(tx, task) },
      run_count: listRuns(tx, { projectIds: [], taskId: task.id }, { limit: 0, offset: 0 }).total,
    }));
  },
});
