import type { AgentAdapter } from "./adapter.ts";
import { CLAUDE_ADAPTER } from "./claude.ts";
import { CODEX_ADAPTER } from "./codex.ts";
import { GEMINI_ADAPTER } from "./gemini.ts";
import { OPENCODE_ADAPTER } from "./opencode.ts";

export const ADAPTERS = {
  claude: CLAUDE_ADAPTER,
  codex: CODEX_ADAPTER,
  gemini: GEMINI_ADAPTER,
  opencode: OPENCODE_ADAPTER,
} satisfies Record<string, AgentAdapter>;
