import { KIB, MIB } from "../../base/limits.ts";
import { SECOND } from "../../base/time.ts";

/** The fields that Istok reads from an agent's hook input. */
export interface HookInput {
  session_id: string;
  /** Set by Claude Code and Codex when a subagent made the tool call. A subagent has its parent's `session_id`. */
  agent_id?: unknown;
  cwd?: string;
  tool_name?: unknown;
  tool_input?: unknown;
  tool_response?: unknown;
  /** Copilot's name for `tool_response`. */
  tool_result?: unknown;
  stop_hook_active?: unknown;
}

const MAX_INPUT_LENGTH = 16 * MIB;
const READ_TIMEOUT_MS = 2 * SECOND;

/** Parses the hook input on stdin. Throws or returns undefined if the input is invalid. */
export async function readHookInput(): Promise<HookInput | undefined> {
  if (Deno.stdin.isTerminal()) return undefined;
  // The first `setTimeout` in a Deno process costs several milliseconds; `AbortSignal.timeout` does not.
  const timeoutSignal = AbortSignal.timeout(READ_TIMEOUT_MS);
  const timeout = new Promise<never>((_resolve, reject) => timeoutSignal.onabort = () => reject(timeoutSignal.reason));
  const input: HookInput = JSON.parse(await Promise.race([readStdin(), timeout]));
  return typeof input.session_id === "string" && typeof (input.cwd ?? "") === "string" ? input : undefined;
}

async function readStdin(): Promise<string> {
  const buffer = new Uint8Array(64 * KIB);
  const decoder = new TextDecoder();
  let text = "";
  for (let size; text.length < MAX_INPUT_LENGTH && (size = await Deno.stdin.read(buffer));) {
    text += decoder.decode(buffer.subarray(0, size), { stream: true });
  }
  return text;
}
