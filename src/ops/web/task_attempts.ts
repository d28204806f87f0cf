import { addUsage, ATTEMPT_OUTCOMES, listAttempts, UNREPORTED_USAGE } from "../../domain/dispatch/attempts.ts";
import { findAnyTask } from "../../domain/task/tasks.ts";
import { isProcessAlive } from "../../system/process/identity.ts";
import { formatAgentUsage } from "../../text/usage.ts";
import { TASK_ID } from "../fields/common.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the dispatcher's attempts at a task, with their tokens and cost",
  input: { task_id: TASK_ID },
  async run({ task_id }, context) {
    const project = await context.resolveProject();
    const rows = await context.read((tx) => listAttempts(tx, findAnyTask(tx, project.id, task_id).id));
    const attempts = rows.map(({ dispatcher, ...attempt }) => {
      const outcome = attempt.outcome ?? (isProcessAlive(dispatcher) ? null : "interrupted");
      const label = outcome ? ATTEMPT_OUTCOMES[outcome].label : "running";
      return { ...attempt, outcome, label, usage: formatAgentUsage(attempt) };
    });
    return { attempts, usage: formatAgentUsage(rows.reduce(addUsage, UNREPORTED_USAGE)) };
  },
});
