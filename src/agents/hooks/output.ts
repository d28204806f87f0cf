import type { HookAgentName, HookEvent } from "../names.ts";

/** Encodes `text` so that `agent` gives it to the model. For Stop, it also makes the agent continue. */
export function formatHookOutput(agent: HookAgentName, event: HookEvent, text: string): string {
  if (!text) return "";
  if (event === "SessionStart" && (agent === "claude" || agent === "codex")) return text;
  const fields = event === "Stop" ? { decision: "block", reason: text } : { additionalContext: text };
  const hookEventName = agent === "gemini" && event === "PostToolUse" ? "AfterTool" : event;
  const nestedFields = { hookSpecificOutput: { hookEventName, ...fields } };
  // Copilot reads the top-level fields, and VS Code's own agent, which loads the same hook file, the nested ones.
  if (agent === "vscode") return JSON.stringify({ ...fields, ...nestedFields });
  return JSON.stringify(event === "Stop" ? fields : nestedFields);
}
