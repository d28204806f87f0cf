import { statIfPresent } from "../system/fs/files.ts";
import { findProgram, getConfigHome, getEnvPath, requireHomeDirectory } from "./directories.ts";
import { AGENT_NAMES, type AgentName, type HookEvent } from "./names.ts";

export interface ServerLocation {
  serverFile: string;
  /** The top-level key in `serverFile` that contains the server entries. */
  serversKey: string;
}

/** The location and shape of an agent's hook settings. */
export interface HookFormat {
  file: string;
  /** The agent's own names for the events, where they differ. */
  eventNames?: Partial<Record<HookEvent, string>>;
  /** True if an event lists its handlers directly, instead of in groups that have a matcher. */
  isUngrouped?: boolean;
  isTimeoutInMs?: boolean;
  /** The value of the top-level `version`, if the file requires one. */
  version?: number;
  /** The setting that turns all hooks off, and the value that does so. */
  disablingSetting?: [path: string[], value: boolean];
}

/** The paths of one agent's user-level settings, and the format of its MCP server entries. */
export interface Agent extends ServerLocation {
  name: AgentName;
  title: string;
  /** The agent is considered installed if one of `directories`, `serverFile` or one of `programs` exists. */
  directories: string[];
  programs: string[];
  /** Fields that a server entry requires in addition to its command. */
  extraFields?: Record<string, unknown>;
  /** True if `command` is a single array of the program and its arguments. */
  isCommandArray?: boolean;
  /** True if a server gets only the environment variables that its entry lists in `env_vars`. */
  hasVariableAllowlist?: boolean;
  /** The files in which Istok 0.1.0 registered the server, and which the agent is retiring. */
  retiredServerLocations?: ServerLocation[];
  hooks?: HookFormat;
  /** The agent's global instruction file, which applies to every repository. */
  instructionFile?: string;
}

const AGENT_FACTORIES: Record<AgentName, () => Omit<Agent, "name">> = {
  claude() {
    const configOverride = getEnvPath("CLAUDE_CONFIG_DIR");
    const directory = configOverride ?? `${requireHomeDirectory()}/.claude`;
    return {
      title: "Claude Code",
      directories: [directory],
      programs: ["claude"],
      serverFile: `${configOverride ?? requireHomeDirectory()}/.claude.json`,
      serversKey: "mcpServers",
      extraFields: { type: "stdio" },
      hooks: { file: `${directory}/settings.json`, disablingSetting: [["disableAllHooks"], true] },
      instructionFile: `${directory}/CLAUDE.md`,
    };
  },
  codex() {
    const directory = getEnvPath("CODEX_HOME") ?? `${requireHomeDirectory()}/.codex`;
    return {
      title: "Codex",
      directories: [directory],
      programs: ["codex"],
      serverFile: `${directory}/config.toml`,
      serversKey: "mcp_servers",
      hasVariableAllowlist: true,
      hooks: { file: `${directory}/hooks.json` },
      instructionFile: `${directory}/AGENTS.md`,
    };
  },
  cursor() {
    const directory = `${requireHomeDirectory()}/.cursor`;
    const programs = ["cursor", "cursor-agent"];
    const serverFile = `${directory}/mcp.json`;
    return {
      title: "Cursor",
      directories: [directory],
      programs,
      serverFile,
      serversKey: "mcpServers",
      extraFields: { type: "stdio" },
    };
  },
  vscode() {
    const directory = getEnvPath("COPILOT_HOME") ?? `${requireHomeDirectory()}/.copilot`;
    const editorDirectories = listVsCodeDirectories();
    return {
      title: "Copilot",
      directories: [directory, ...editorDirectories],
      programs: ["code", "copilot"],
      serverFile: `${directory}/mcp-config.json`,
      serversKey: "mcpServers",
      // `tools` selects the tools that the model is offered. It approves none.
      extraFields: { type: "stdio", tools: ["*"] },
      retiredServerLocations: editorDirectories.map((path) => ({
        serverFile: `${path}/User/mcp.json`,
        serversKey: "servers",
      })),
      // Event names in PascalCase select the input format that VS Code and Copilot CLI share.
      hooks: {
        file: `${directory}/hooks/istok.json`,
        isUngrouped: true,
        version: 1,
        disablingSetting: [["disableAllHooks"], true],
      },
      instructionFile: `${directory}/copilot-instructions.md`,
    };
  },
  gemini() {
    const directory = `${getEnvPath("GEMINI_CLI_HOME") ?? requireHomeDirectory()}/.gemini`;
    return {
      title: "Gemini CLI",
      directories: [directory],
      programs: ["gemini"],
      serverFile: `${directory}/settings.json`,
      serversKey: "mcpServers",
      hooks: {
        file: `${directory}/settings.json`,
        eventNames: { PostToolUse: "AfterTool", Stop: "AfterAgent" },
        isTimeoutInMs: true,
        disablingSetting: [["hooksConfig", "enabled"], false],
      },
      instructionFile: `${directory}/GEMINI.md`,
    };
  },
  opencode() {
    const directory = getEnvPath("OPENCODE_CONFIG_DIR") ?? `${getConfigHome()}/opencode`;
    return {
      title: "opencode",
      directories: [directory],
      programs: ["opencode"],
      serverFile: getEnvPath("OPENCODE_CONFIG") ??
        findExistingPath([`${directory}/opencode.json`, `${directory}/opencode.jsonc`]),
      serversKey: "mcp",
      extraFields: { type: "local", enabled: true },
      isCommandArray: true,
      instructionFile: `${directory}/AGENTS.md`,
    };
  },
};

export function getAgent(name: AgentName): Agent {
  return { name, ...AGENT_FACTORIES[name]() };
}

export function findInstalledAgents(): Agent[] {
  return AGENT_NAMES.map(getAgent).filter(({ directories, serverFile, programs }) =>
    [...directories, serverFile].some(statIfPresent) || programs.some((program) => findProgram(program))
  );
}

function findExistingPath(paths: string[]): string {
  return paths.find(statIfPresent) ?? paths[0];
}

function listVsCodeDirectories(): string[] {
  const portableDirectory = getEnvPath("VSCODE_PORTABLE");
  if (portableDirectory) return [`${portableDirectory}/user-data`];
  const appDataDirectory = getEnvPath("VSCODE_APPDATA") ??
    (Deno.build.os === "darwin" ? `${requireHomeDirectory()}/Library/Application Support` : getConfigHome());
  return ["Code", "Code - Insiders", "VSCodium"].map((edition) => `${appDataDirectory}/${edition}`);
}
