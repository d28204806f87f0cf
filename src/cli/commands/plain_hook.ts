import { type HookOptions, runHook } from "../../agents/hooks/dispatch.ts";
import { AGENTS_WITH_HOOKS, HOOK_EVENTS, type HookAgentName, type HookEvent, matchName } from "../../agents/names.ts";
import type { Clock } from "../../base/clock.ts";
import { createModelStyle } from "../../mcp/responses/style.ts";
import { writeLine } from "../terminal/output.ts";

/**
 * Fast path for the arguments that `setup` writes. Agents wait for a hook after every tool call, and loading the
 * CLI's modules would dominate its latency, so this module is bundled as one file. Returns false for other arguments.
 */
export async function tryRunPlainHook(
  [agentName = "", eventName = "", ...flags]: string[],
  clock: Clock,
  getSelfCommand: () => string[],
): Promise<boolean> {
  const agent = matchName(AGENTS_WITH_HOOKS, agentName);
  const event = matchName(HOOK_EVENTS, eventName);
  if (!agent || !event || (flags.length > 0 && (flags.length !== 2 || flags[0] !== "--database"))) return false;
  await printHookOutput(agent, event, clock, flags[1] || Deno.env.get("ISTOK_DATABASE") || undefined, {
    getSelfCommand,
  });
  return true;
}

export async function printHookOutput(
  agent: HookAgentName,
  event: HookEvent,
  clock: Clock,
  database: string | undefined,
  options: Pick<HookOptions, "directory" | "getSelfCommand">,
): Promise<void> {
  writeLine(
    Deno.stdout,
    await runHook(event, { agent, database, ...options, clock, style: createModelStyle(clock, String) }),
  );
}
