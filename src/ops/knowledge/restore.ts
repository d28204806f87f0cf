import { KNOWLEDGE } from "../../work/knowledge/items.ts";
import { setDeleted } from "../memory/access.ts";
import { ENTRY_TARGET } from "../memory/fields.ts";
import { defineOperation } from "../operation.ts";
import { itemChanged } from "../views/knowledge.ts";
import { writeItem } from "./shared.ts";

export default defineOperation({
  summary: "Bring back an item that was deleted",
  examples: ["istok knowledge restore 7be04d11"],
  effect: "write",
  input: ENTRY_TARGET,
  run: (input, call) => writeItem(call, (tx, projectId) => setDeleted(tx, call, KNOWLEDGE, projectId, input, false)),
  view: itemChanged("Restored"),
});
