import {
  type AgentAdapter,
  buildUsage,
  createErrorEvent,
  formatToolCall,
  formatToolResult,
  type JsonObject,
  toObject,
  toText,
} from "./adapter.ts";

export const CODEX_ADAPTER: AgentAdapter = {
  name: "codex",
  permissions: "edit files and run commands in its own sandbox (workspace-write), and call Istok's tools",
  hasTools: true,
  costReport: "none",
  buildCommand({ server, extraArgs }) {
    const settings = {
      "sandbox_mode": "workspace-write",
      "mcp_servers.istok.command": server.command,
      "mcp_servers.istok.args": server.args,
      // Codex passes a server only the variables named here, and the checks need the user's.
      "mcp_servers.istok.env_vars": Object.keys({ ...Deno.env.toObject(), ...server.env }),
      "mcp_servers.istok.enabled": true,
      "mcp_servers.istok.required": true,
      "mcp_servers.istok.default_tools_approval_mode": "approve",
    };
    // These JSON values are also valid TOML.
    const overrides = Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);
    return { argv: ["codex", "exec", "--json", ...overrides, ...extraArgs, "-"] };
  },
  parseEvent(event) {
    switch (event.type) {
      case "thread.started":
      case "turn.started":
      case "item.started":
      case "item.updated":
        return {};
      case "item.completed":
        return { text: formatItem(toObject(event.item)) };
      case "turn.completed":
        return { usage: buildUsage([toObject(event.usage).input_tokens], [toObject(event.usage).output_tokens]) };
      case "turn.failed":
        return createErrorEvent(toObject(event.error).message);
      case "error":
        return { text: `${toText(event.message)}\n` };
    }
  },
};

function formatItem(item: JsonObject): string {
  switch (item.type) {
    case "command_execution":
      return formatToolCall("shell", item.command) + formatToolResult(item.aggregated_output);
    case "mcp_tool_call":
      return formatToolCall(item.tool, item.arguments) + formatToolResult(toObject(item.result).content ?? item.error);
    case "file_change":
      return formatToolCall("edit", item.changes);
    default:
      return `${toText(item.text ?? item.message ?? item)}\n`;
  }
}
