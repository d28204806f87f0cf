export const AGENT_NAMES = ["claude", "codex", "cursor", "vscode", "gemini", "opencode"] as const;
export type AgentName = typeof AGENT_NAMES[number];

export const AGENTS_WITH_HOOKS = ["claude", "codex", "vscode", "gemini"] as const satisfies AgentName[];
export type HookAgentName = typeof AGENTS_WITH_HOOKS[number];

export const HOOK_EVENTS = ["SessionStart", "PostToolUse", "Stop"] as const;
export type HookEvent = typeof HOOK_EVENTS[number];

const NAME_ALIASES: Record<string, string> = {
  claudecode: "claude",
  codexcli: "codex",
  code: "vscode",
  copilot: "vscode",
  copilotcli: "vscode",
  geminicli: "gemini",
};

/** Returns the member of `names` that matches `input` or its alias, ignoring case, dashes, underscores and spaces. */
export function matchName<Name extends string>(names: readonly Name[], input: string): Name | undefined {
  const normalized = input.toLowerCase().replace(/[-_ ]/g, "");
  return names.find((name) => [normalized, NAME_ALIASES[normalized]].includes(name.toLowerCase()));
}
