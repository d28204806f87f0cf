import { RECORD_TABLE } from "../../domain/context/records.ts";
import { setDeleted } from "../../domain/entries/access.ts";
import { writeRecord } from "../../services/context/write_record.ts";
import { createRecordChangeView } from "../../views/records.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Hide a record, keeping its history",
  examples: ["istok context delete 1f3a9c2e"],
  effect: "destroy",
  listedFor: "supervisor",
  input: ENTRY_TARGET,
  async run(input, context) {
    const project = await context.resolveProject();
    return writeRecord(context, (tx) => setDeleted(tx, context.role, RECORD_TABLE, project.id, input, true));
  },
  view: createRecordChangeView("Deleted"),
});
