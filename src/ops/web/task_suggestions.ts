import { suggestTasks } from "../../domain/overview/suggestions.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Find tasks in every project as `task search` does",
  input: {
    query: makeRequired(lineField("What has been typed so far")),
    near: lineField("The ID of the project to put first"),
  },
  run: ({ query, near }, context) => context.read((tx) => ({ tasks: suggestTasks(tx, query, near ?? null) })),
});
