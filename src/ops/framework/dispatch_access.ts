/** What a dispatched agent may do through the CLI and MCP: read, and work on its own task. */
import { IstokError } from "../../base/errors.ts";
import type { Operation } from "./operation.ts";
import type { FrontEnd } from "./operation_context.ts";

/** These apply to the task or run that their input names. */
const TASK_COMMANDS = new Set([
  ...["start", "claim", "done", "progress", "handoff", "comment", "block"].map((verb) => `task ${verb}`),
  ...["validate", "exec", "heartbeat", "artifact add"].map((verb) => `run ${verb}`),
]);
const OTHER_COMMANDS = new Set(["task create", "knowledge add", "index rebuild", "sync", "mcp", "hook"]);
const HINT = "Work on your task. If it cannot be done without this, block the task and give that as the reason.";

/** Throws `forbidden` unless the agent of task `dispatchedTask` may run `command` with `input`. */
export function requireDispatchedAccess(
  dispatchedTask: string,
  command: string,
  operation: Operation,
  input: Record<string, unknown>,
  frontEnd: FrontEnd,
): void {
  const action = findForbiddenAction(dispatchedTask, command, operation, input, frontEnd);
  if (action) throw new IstokError("forbidden", `A dispatched agent cannot ${action}: ISTOK_TASK is set.`, HINT);
}

function findForbiddenAction(
  dispatchedTask: string,
  command: string,
  { effect }: Operation,
  input: Record<string, unknown>,
  frontEnd: FrontEnd,
): string | undefined {
  // The web UI serves every write.
  if (effect === "read" && command !== "ui") return undefined;
  if (!TASK_COMMANDS.has(command) && !OTHER_COMMANDS.has(command)) return `use ${command}`;
  // The server runs outside the agent's sandbox and permission rules.
  if (frontEnd === "mcp" && (input.argv || input.env)) return "run a command other than the required checks";
  if (input.actor_id !== undefined && input.actor_id !== Deno.env.get("ISTOK_AGENT_ID")) return "change its actor ID";
  if (!TASK_COMMANDS.has(command)) return undefined;
  const isOtherTask = input.title || input.next ||
    (input.task_id !== undefined && String(input.task_id).replace(/^#/, "") !== dispatchedTask);
  return isOtherTask ? `work on a task other than ${dispatchedTask}` : undefined;
}
