import { isRenewalDue } from "../../domain/run/lease_expiry.ts";
import { hasUndeliveredChanges } from "../../domain/steering/update_probe.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import type { HookAgentName } from "../names.ts";
import { assignRunToConversation, type ConversationRun, listOpenRuns } from "./conversations.ts";
import type { HookInput } from "./input.ts";
import { extractStartedRunId } from "./started_run.ts";

/**
 * The agents whose hook input identifies a subagent. With the others, the hook's text may reach only a subagent, so it
 * does not count as delivered to the lease holder: the next MCP response, or `task done`, repeats it.
 */
const AGENTS_WITH_SUBAGENT_IDS: HookAgentName[] = ["claude", "codex"];

/**
 * Records the run that the tool call started, if any, and treats every tool call as a lease heartbeat.
 * Returns what others have changed on one run's task; agents truncate longer output, so another run's waits a call.
 */
export default async function handlePostToolUse(
  context: OperationContext,
  input: HookInput,
  { agent, getSelfCommand }: { agent: HookAgentName; getSelfCommand?(): string[] },
): Promise<string> {
  const subagent = String(input.agent_id ?? "");
  const getRecipient = ({ holder }: ConversationRun): string =>
    AGENTS_WITH_SUBAGENT_IDS.includes(agent) ? holder : `conversation:${input.session_id}`;
  const startedRunId = extractStartedRunId(input);
  if (startedRunId) {
    const { findRun } = await import("../../domain/run/runs.ts");
    await context.write((tx) => assignRunToConversation(tx, input.session_id, subagent, findRun(tx, startedRunId).id));
  }
  const { dueRuns, changedRuns } = await context.read((tx) => {
    const runs = listOpenRuns(tx, input.session_id);
    return {
      dueRuns: runs.filter(({ id }) => isRenewalDue(tx, id)),
      changedRuns: runs.filter((run) =>
        run.subagent === subagent && hasUndeliveredChanges(tx, run.id, getRecipient(run))
      ),
    };
  });
  if (dueRuns.length > 0) {
    const { renewLease } = await import("../../domain/run/leases.ts");
    await context.write((tx) => dueRuns.forEach(({ id }) => renewLease(tx, id)));
    // Without an MCP server, nothing else tells the other machines.
    await (await import("../../services/runtime/automatic_sync.ts")).startBackgroundPush(
      context.options.connection,
      getSelfCommand,
    );
  }
  for (const run of changedRuns) {
    const { takeUpdateText } = await import("./steering.ts");
    const text = await takeUpdateText(context, run, getRecipient(run));
    if (text) return text;
  }
  return "";
}
