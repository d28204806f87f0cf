import {
  type AgentAdapter,
  type AgentEvent,
  buildUsage,
  createErrorEvent,
  formatToolCall,
  formatToolResult,
  type JsonObject,
  toObject,
  toText,
} from "./adapter.ts";

export const CLAUDE_ADAPTER: AgentAdapter = {
  name: "claude",
  permissions: "edit files in its worktree and call Istok's tools; your Claude Code settings decide the rest",
  hasTools: true,
  costReport: "final",
  buildCommand: ({ server, extraArgs, budgetUsd }) => ({
    argv: [
      ...["claude", "--mcp-config", JSON.stringify({ mcpServers: { istok: server } })],
      ...["--allowedTools", "mcp__istok", "--permission-mode", "acceptEdits"],
      ...budgetUsd === undefined ? [] : ["--max-budget-usd", String(budgetUsd)],
      ...["--output-format", "stream-json", "--verbose", "--print", ...extraArgs],
    ],
  }),
  parseEvent: parseClaudeEvent,
};

export function parseClaudeEvent(event: JsonObject): AgentEvent | undefined {
  switch (event.type) {
    case "system":
      return event.subtype === "init" ? { text: `Model: ${toText(event.model)}\n` } : undefined;
    case "assistant":
    case "user":
      return { text: [toObject(event.message).content].flat().map(formatBlock).join("") };
    case "result": {
      const tokens = toObject(event.usage);
      const inputTokens = [tokens.input_tokens, tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens];
      return {
        ...event.is_error ? createErrorEvent(event.result ?? event.errors ?? event.subtype) : {},
        usage: buildUsage(inputTokens, [tokens.output_tokens], event.total_cost_usd),
        isOverBudget: event.subtype === "error_max_budget_usd",
      };
    }
  }
}

function formatBlock(value: unknown): string {
  const block = toObject(value);
  if (block.type === "tool_use") return formatToolCall(block.name, block.input);
  if (block.type === "tool_result") return formatToolResult(block.content);
  return `${toText(block.text ?? block.thinking ?? value)}\n`;
}
