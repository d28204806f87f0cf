import { listTaskGroups } from "../../domain/overview/board.ts";
import { loadWithMergeStatus } from "../../services/submission/refresh_status.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { buildTaskFilter, FILTER_FIELDS } from "../fields/task.ts";
import { lineField } from "../framework/fields.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the first tasks in each state",
  input: {
    query: lineField("A query of `task search`"),
    ...FILTER_FIELDS,
    limit: PAGE.limit,
  },
  async run(input, context) {
    const project = await context.resolveProject();
    return loadWithMergeStatus(context, project, (tx) => ({
      groups: listTaskGroups(tx, project.id, buildTaskFilter(input), toPage(input).limit, input.query),
    }), ({ groups }) => groups.flatMap(({ tasks }) => tasks));
  },
});
