import { listAttentionItems } from "../../domain/overview/attention_items.ts";
import { listConflictedProjectIds } from "../../sync/remote/status.ts";
import { toPage } from "../fields/common.ts";
import { integerField } from "../framework/fields.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List what needs a person now, in every project",
  input: { limit: integerField("Maximum items of each kind", { min: 1 }) },
  run: (input, context) =>
    context.read((tx) => listAttentionItems(tx, toPage(input).limit, listConflictedProjectIds(tx))),
});
