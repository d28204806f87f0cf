import { parse as parseJsonc } from "jsonc-parser";
import {
  type AgentAdapter,
  buildUsage,
  createErrorEvent,
  formatToolCall,
  formatToolResult,
  toObject,
  toText,
} from "./adapter.ts";

export const OPENCODE_ADAPTER: AgentAdapter = {
  name: "opencode",
  permissions: "call Istok's tools and do what your opencode settings allow, which by default is any edit or command",
  hasTools: true,
  costReport: "running",
  buildCommand({ checkout, server, extraArgs }) {
    const config = toObject(parseJsonc(Deno.env.get("OPENCODE_CONFIG_CONTENT") ?? ""));
    const istok = { type: "local", command: [server.command, ...server.args], environment: server.env, enabled: true };
    return {
      argv: ["opencode", "run", "--format", "json", "--dir", checkout, ...extraArgs],
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, mcp: { ...toObject(config.mcp), istok } }) },
    };
  },
  parseEvent(event) {
    const part = toObject(event.part);
    switch (event.type) {
      case "step_start":
        return {};
      case "text":
      case "reasoning":
        return { text: `${toText(part.text)}\n` };
      case "tool_use": {
        const { input, output, error } = toObject(part.state);
        return { text: formatToolCall(part.tool, input) + formatToolResult(output ?? error) };
      }
      case "step_finish": {
        const { input, output, reasoning, cache } = toObject(part.tokens);
        return { usage: buildUsage([input, ...Object.values(toObject(cache))], [output, reasoning], part.cost) };
      }
      case "error": {
        const { name, data } = toObject(event.error);
        const { statusCode, message } = toObject(data);
        return createErrorEvent([name, statusCode, message].map(toText).filter(Boolean).join(" "));
      }
    }
  },
};
