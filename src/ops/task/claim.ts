import { citeCommand, createHint } from "../../base/hints.ts";
import { renderClaim } from "../../views/claim.ts";
import { CLAIM_FIELDS, OFFLINE } from "../fields/claim.ts";
import { TASK_TARGET } from "../fields/task.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Take a ready task: open a run, with its lease and context",
  details: createHint`It is rejected while any run of the task is live, your own too; ${
    citeCommand("task start")
  } resumes that one.`,
  examples: ["istok task claim 12", "istok task claim 12 --dir ../shop-login --actor-id agent-2"],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  input: { ...TASK_TARGET, ...CLAIM_FIELDS, offline: OFFLINE },
  async run(input, context) {
    const { claimExistingTask } = await import("../../services/task/claim_task.ts");
    const { project, checkout } = await context.resolveCheckout();
    const callerCheckouts = await context.resolveCallerCheckouts(project.id);
    return claimExistingTask(context, { project, checkout, callerCheckouts }, input.task_id, input);
  },
  view: renderClaim,
});
