import type { IndexStatusResult } from "../../services/code/explain_path.ts";
import { getIndexLocation } from "../../services/code/location.ts";
import { renderIndexSummary } from "../../views/index_status.ts";
import { booleanField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Parse the files that the graph of a large repository still lacks",
  details: "A background process does the same more slowly. Searches and claims wait for neither.",
  examples: ["istok index complete"],
  effect: "read",
  input: { background: booleanField("Run at low priority on half of the cores, unless another process already does") },
  async run({ background }, context): Promise<IndexStatusResult> {
    const { completeIndex } = await import("../../code/index/status.ts");
    const location = getIndexLocation(context, await context.resolveCheckout());
    // A server must not lower its own priority.
    return { status: await completeIndex(location, background && context.frontEnd === "cli") };
  },
  view: ({ status }, style) => renderIndexSummary(status, style),
});
