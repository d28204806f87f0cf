import { citeArgument, createHint } from "../../base/hints.ts";
import { explainPath, type IndexStatusResult } from "../../services/code/explain_path.ts";
import { getIndexLocation } from "../../services/code/location.ts";
import { renderExplanation, renderIndexStatus } from "../../views/index_status.ts";
import { EXPLAIN } from "../fields/index.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Show the code index's state, and the files that it skips",
  details: createHint`An index that exists is brought up to date first. With ${
    citeArgument("explain")
  }, a missing one is built.`,
  examples: ["istok index status", "istok index status --explain src/app.ts"],
  effect: "read",
  input: { explain: EXPLAIN },
  async run({ explain }, context): Promise<IndexStatusResult> {
    if (explain) return explainPath(context, await context.resolveQueryScope(), explain);
    const { loadIndexStatus } = await import("../../code/index/status.ts");
    return { status: await loadIndexStatus(getIndexLocation(context, await context.resolveCheckout())) };
  },
  view: ({ status, explanation }, style) =>
    explanation ? renderExplanation(explanation) : renderIndexStatus(status, style),
});
