import { renderEntryBlocks } from "../../views/entries.ts";
import { renderFinding } from "../../views/records.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Find records that break claims, are oversized, expired or repeated, or name missing paths",
  details: "It also lists current knowledge whose source files have changed. It changes nothing.",
  examples: ["istok context doctor"],
  effect: "read",
  input: PAGE,
  async run(input, context) {
    const { diagnoseContext } = await import("../../services/context/diagnose.ts");
    const findings = await diagnoseContext(context, await context.resolveProjectScope());
    const { limit, offset } = toPage(input);
    return { findings: findings.slice(offset, offset + limit), total: findings.length };
  },
  view: ({ findings, total }, style, page) =>
    total === 0
      ? "No problems found."
      : renderEntryBlocks(findings.map((finding) => renderFinding(finding, style)), total, style, page),
});
