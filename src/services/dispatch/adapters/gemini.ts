import { applyEdits, modify } from "jsonc-parser";
import { getHomeDirectory } from "../../../base/data_paths.ts";
import {
  listDirectory,
  PRIVATE_DIRECTORY_OPTIONS,
  PRIVATE_FILE_OPTIONS,
  readTextIfPresent,
  resolveSymlinks,
} from "../../../system/fs/files.ts";
import {
  type AgentAdapter,
  type AgentInvocation,
  buildUsage,
  createErrorEvent,
  formatToolCall,
  formatToolResult,
  toObject,
  toText,
} from "./adapter.ts";

const SETTINGS_PATH = ".gemini/settings.json";

export const GEMINI_ADAPTER: AgentAdapter = {
  name: "gemini",
  permissions:
    "edit files in its worktree, fetch web pages and call Istok's tools; your Gemini CLI policies decide the rest",
  hasTools: true,
  costReport: "none",
  buildCommand: (invocation) => ({
    // `--policy` would allow the tools too, but it replaces the user's own policies.
    argv: [
      ...["gemini", "--allowed-mcp-server-names", "istok", "--approval-mode", "auto_edit"],
      ...["--output-format", "stream-json", ...invocation.extraArgs],
    ],
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_HOME: createGeminiHome(invocation) },
  }),
  parseEvent(event) {
    switch (event.type) {
      case "init":
        return { text: `Model: ${toText(event.model)}\n` };
      case "message":
        return event.role === "user" ? {} : { text: toText(event.content) + (event.delta ? "" : "\n") };
      case "tool_use":
        return { text: `\n${formatToolCall(event.tool_name, event.parameters)}` };
      case "tool_result":
        return { text: formatToolResult(event.output ?? toObject(event.error).message) };
      case "result":
        return {
          ...event.status === "error" ? createErrorEvent(toObject(event.error).message) : { text: "\n" },
          usage: buildUsage([toObject(event.stats).input_tokens], [toObject(event.stats).output_tokens]),
        };
    }
  },
};

/**
 * Gemini CLI has no flag that adds a server, the worktree's settings belong to the project, and it reads system
 * settings only if root owns them. So this returns a home directory of links to the user's, in which only the settings
 * are a copy, with the server added.
 */
function createGeminiHome({ tempDirectory, server }: AgentInvocation): string {
  const home = resolveSymlinks(Deno.env.get("GEMINI_CLI_HOME") || (getHomeDirectory() ?? "/"));
  Deno.mkdirSync(`${tempDirectory}/.gemini`, PRIVATE_DIRECTORY_OPTIONS);
  const listPaths = (prefix: string): string[] => listDirectory(`${home}/${prefix}`).map((name) => prefix + name);
  for (const path of [...listPaths(""), ...listPaths(".gemini/")]) {
    if (path !== ".gemini" && path !== SETTINGS_PATH) Deno.symlinkSync(`${home}/${path}`, `${tempDirectory}/${path}`);
  }
  // It hides variables such as DATABASE_URL from a server unless its entry names them, and the checks need them.
  // It would expand a `$` in a value.
  const references = Object.entries(Deno.env.toObject())
    .filter(([name, value]) => /^\w+$/.test(name) && !value.includes("$")).map(([name]) => [name, `$${name}`]);
  const entry = { ...server, env: { ...Object.fromEntries(references), ...server.env }, trust: true };
  const settings = readTextIfPresent(`${home}/${SETTINGS_PATH}`) || "{}";
  const text = applyEdits(settings, modify(settings, ["mcpServers", "istok"], entry, {}));
  Deno.writeTextFileSync(`${tempDirectory}/${SETTINGS_PATH}`, text, PRIVATE_FILE_OPTIONS);
  return tempDirectory;
}
