import { setEnabled } from "../../services/context/write_record.ts";
import { createRecordChangeView } from "../../views/records.ts";
import { ENTRY_TARGET } from "../fields/entries.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Deliver a disabled record again",
  examples: ["istok context enable 1f3a9c2e"],
  effect: "write",
  listedFor: "supervisor",
  input: ENTRY_TARGET,
  run: async (input, context) => setEnabled(context, context.role, (await context.resolveProject()).id, input, true),
  view: createRecordChangeView("Enabled"),
});
