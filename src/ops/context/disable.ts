import { setEnabled } from "../../services/context/write_record.ts";
import { createRecordChangeView } from "../../views/records.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Stop delivering a record, and keep it",
  examples: ["istok context disable 1f3a9c2e"],
  effect: "write",
  listedFor: "supervisor",
  input: ENTRY_TARGET,
  run: async (input, context) => setEnabled(context, context.role, (await context.resolveProject()).id, input, false),
  view: createRecordChangeView("Disabled"),
});
