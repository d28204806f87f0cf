import { citeCommand, createHint } from "../../base/hints.ts";
import { listAllProjects } from "../../domain/project/projects.ts";
import { listRuns } from "../../domain/run/listing.ts";
import { RUN_STATUSES } from "../../domain/run/runs.ts";
import { findAnyTask } from "../../domain/task/tasks.ts";
import { formatNextPageHint, joinLines } from "../../views/layout.ts";
import { renderRunTable } from "../../views/runs.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { booleanField, enumField, listField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List runs, newest first",
  examples: ["istok run list --task 12", "istok run list --status stale --all"],
  effect: "read",
  listedFor: "supervisor",
  input: {
    task_id: { ...RUN_TARGET.task_id, description: "Only this task's runs" },
    status: listField(
      enumField("Only runs with this status; a running one is active or stale", [...RUN_STATUSES, "active", "stale"]),
    ),
    all: booleanField("List the runs of every project"),
    ...PAGE,
  },
  async run(input, context) {
    const project = input.all && !input.task_id ? undefined : await context.resolveProject();
    return context.read((tx) => {
      const projectIds = (project ? [project] : listAllProjects(tx).filter(({ deleted_at }) => !deleted_at)).map((
        { id },
      ) => id);
      const taskId = input.task_id && findAnyTask(tx, project!.id, input.task_id).id;
      return listRuns(tx, { projectIds, taskId, statuses: input.status }, toPage(input));
    });
  },
  view: ({ runs, total }, style, input) =>
    total === 0
      ? style.hint(createHint`No runs found. ${citeCommand("task start")} opens one.`)
      : joinLines(renderRunTable(runs, style, true), formatNextPageHint(style, input, runs.length, total)),
});
