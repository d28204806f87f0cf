import { loadDependencyGraph } from "../../domain/overview/dependency_graph.ts";
import { findAnyTask } from "../../domain/task/tasks.ts";
import { lineField } from "../framework/fields.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Show which tasks wait for which",
  input: { task_id: lineField("Only the tasks that are linked to this one") },
  async run({ task_id }, context) {
    const { id } = await context.resolveProject();
    return context.read((tx) => loadDependencyGraph(tx, id, task_id && findAnyTask(tx, id, task_id).id));
  },
});
