import type { HookInput } from "./input.ts";

const START_TOOL_PATTERN = /task_(?:start|claim)$/;
const START_COMMAND_PATTERN = /\btask\s+(?:start|claim)\b/;
const TEXT_CLAIM_PATTERN = /^(?:Started|Resumed) (?:.*\r?\n){1,3}?Run ([\da-f]{8}) in /m;
// Uses a regular expression because agents truncate long output, which makes the JSON unparsable.
const JSON_CLAIM_PATTERN = /"run":\s*\{\s*"id":\s*"([\da-f-]{36})"(?:"(?:[^"\\]|\\.)*"|[^"{}])*\},\s*"resumed"/;

/** Returns the ID or short ID of the run that a tool call started or resumed, over MCP or through the shell. */
export function extractStartedRunId(
  { tool_name, tool_input, tool_response, tool_result }: HookInput,
): string | undefined {
  const { command, cmd } = Object(tool_input);
  const isStart = START_TOOL_PATTERN.test(String(tool_name)) ||
    START_COMMAND_PATTERN.test([command ?? cmd].flat().join(" "));
  return isStart ? extractRunId(tool_response ?? tool_result) : undefined;
}

/** Searches `response` recursively: agents wrap it in content blocks, output streams or a JSON string. */
function extractRunId(response: unknown): string | undefined {
  if (typeof response === "string") {
    return (TEXT_CLAIM_PATTERN.exec(response) ?? JSON_CLAIM_PATTERN.exec(response))?.[1] ??
      extractRunId(tryParseJson(response));
  }
  if (typeof response !== "object" || response === null) return undefined;
  const { task, run } = Object(response);
  return task && typeof run?.id === "string"
    ? run.id
    : Object.values(response).values().map(extractRunId).find(Boolean);
}

function tryParseJson(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
