import type { Actor } from "../../base/actor.ts";
import type { Clock } from "../../base/clock.ts";
import { getDispatchedTask } from "../../base/dispatch_actor.ts";
import { createOperationContext, type OperationContext } from "../../ops/framework/operation_context.ts";
import { StoreConnection } from "../../services/runtime/store_connection.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import type { Style } from "../../views/style.ts";
import type { HookAgentName, HookEvent } from "../names.ts";
import { type HookInput, readHookInput } from "./input.ts";
import { formatHookOutput } from "./output.ts";

/** Returns the text for the model. The cwd of `context` is the conversation's working directory. */
export type Handler = (context: OperationContext, input: HookInput, options: HookOptions) => Promise<string>;

const HANDLERS: Record<HookEvent, () => Promise<{ default: Handler }>> = {
  SessionStart: () => import("./session_start.ts"),
  PostToolUse: () => import("./post_tool_use.ts"),
  Stop: () => import("./stop.ts"),
};

/** Long enough for other write transactions to finish, short enough not to delay the agent noticeably. */
const BUSY_TIMEOUT_MS = 200;

/** Hooks only renew leases and record deliveries, so this actor never appears in a task's history. */
const ACTOR: Actor = { id: "hook", name: "hook", kind: "agent" };

export interface HookOptions {
  /** From the main bundle: the hook's own copy of that module has not seen the launcher's variables. */
  getSelfCommand?(): string[];
  agent: HookAgentName;
  database: string | undefined;
  /** The working directory to use if the hook input has no `cwd`. */
  directory?: string;
  style: Style;
  clock: Clock;
}

/** Handles `event` with the input on stdin and returns the text to print. Returns "" on any error. */
export async function runHook(event: HookEvent, options: HookOptions): Promise<string> {
  const { agent, database, directory, clock } = options;
  const connection = new StoreConnection(database, { busyTimeoutMs: BUSY_TIMEOUT_MS, clock });
  try {
    const input = await readHookInput();
    if (!input || !statIfPresent(connection.paths.database)?.size) return "";
    const cwd = input.cwd || directory || Deno.cwd();
    const { default: handler } = await HANDLERS[event]();
    // A dispatched agent's hooks must withhold what its prompt does.
    const actor = { ...ACTOR, id: getDispatchedTask() && Deno.env.get("ISTOK_AGENT_ID") || ACTOR.id };
    const context = createOperationContext({ connection, cwd, frontEnd: "cli", actor, role: "worker" });
    return formatHookOutput(agent, event, await handler(context, input, options));
  } catch (error) {
    if (Deno.env.get("ISTOK_DEBUG")) console.error(error);
    return "";
  } finally {
    await connection.close();
  }
}
