import { RECORD_TABLE } from "../../domain/context/records.ts";
import { setDeleted } from "../../domain/entries/access.ts";
import { writeRecord } from "../../services/context/write_record.ts";
import { createRecordChangeView } from "../../views/records.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Bring back a record that was deleted",
  examples: ["istok context restore 1f3a9c2e"],
  effect: "write",
  input: ENTRY_TARGET,
  async run(input, context) {
    const project = await context.resolveProject();
    return writeRecord(context, (tx) => setDeleted(tx, context.role, RECORD_TABLE, project.id, input, false));
  },
  view: createRecordChangeView("Restored"),
});
