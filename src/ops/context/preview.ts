import { findTask } from "../../domain/task/tasks.ts";
import { formatBytes } from "../../text/format.ts";
import { joinDetails, joinParagraphs } from "../../views/layout.ts";
import { renderSnapshot } from "../../views/snapshot.ts";
import { CLAIM_FIELDS } from "../fields/claim.ts";
import { TASK_ID } from "../fields/common.ts";
import { defineOperation } from "../framework/operation.ts";

/** MCP responses other than claims are limited to 10 KB. */
const MAX_MODEL_BYTES = 9000;

export default defineOperation({
  summary: "Show what a claim of a task would deliver, and why",
  details: "It starts no run, and it fails where the claim would fail on its budget.",
  examples: ["istok context preview 12", "istok context preview 12 --context-id 1f3a9c2e"],
  effect: "read",
  input: { task_id: TASK_ID, ...CLAIM_FIELDS },
  async run(input, context) {
    const { prepareSnapshot } = await import("../../services/context/snapshot.ts");
    const projectCheckout = await context.resolveCheckout();
    const task = await context.read((tx) => findTask(tx, projectCheckout.project.id, input.task_id));
    const { snapshot } = await prepareSnapshot(context, projectCheckout, task, input);
    return { snapshot };
  },
  view({ snapshot }, style) {
    const usage = Object.entries(snapshot.budgets)
      .map(([name, { used, limit }]) => `${name} ${formatBytes(used)} of ${formatBytes(limit)}`);
    return joinParagraphs(`Budgets: ${joinDetails(...usage)}`, renderSnapshot(snapshot, style, MAX_MODEL_BYTES));
  },
});
