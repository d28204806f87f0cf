import { explainPath, type IndexStatusResult } from "../../services/code/explain_path.ts";
import { getIndexLocation } from "../../services/code/location.ts";
import { renderExplanation, renderIndexSummary } from "../../views/index_status.ts";
import { joinLines } from "../../views/layout.ts";
import { EXPLAIN } from "../fields/index.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Build the code index again from nothing",
  details: "Searches and claims keep the index up to date by themselves. This also retries degraded files.",
  examples: ["istok index rebuild"],
  effect: "write",
  input: { explain: EXPLAIN },
  async run({ explain }, context): Promise<IndexStatusResult> {
    const { rebuildIndex } = await import("../../code/index/status.ts");
    const status = await rebuildIndex(getIndexLocation(context, await context.resolveCheckout()));
    return explain ? explainPath(context, await context.resolveQueryScope(), explain) : { status };
  },
  view: ({ status, explanation }, style) =>
    joinLines(renderIndexSummary(status, style), explanation && renderExplanation(explanation)),
});
