import { ProjectLog } from "../../sync/log/project_log.ts";
import { resolveConflict } from "../../sync/merge/resolution.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatConflictName } from "../../views/sync.ts";
import { enumField, lineField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "End a conflict on every machine, by keeping the current value or taking the other",
  details: "Editing the field ends its conflict too.",
  examples: ["istok sync resolve 5f3a9c1e --choose other"],
  effect: "write",
  role: "supervisor",
  input: {
    id: makeRequired(lineField("The conflict's ID", { positional: "CONFLICT" })),
    choose: makeRequired(enumField("The value to keep", ["current", "other"])),
  },
  async run({ id, choose }, context) {
    const project = await context.resolveProject();
    const conflict = await context.write((tx) => resolveConflict(new ProjectLog(tx, project.id), id, choose));
    return { conflict, value: choose === "current" ? conflict.value : conflict.other_value };
  },
  view: ({ conflict, value }) => `${formatConflictName(conflict)}: ${truncateToLine(value, 200)}`,
});
