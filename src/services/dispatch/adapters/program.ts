import { basename } from "../../../base/paths.ts";
import type { AgentAdapter } from "./adapter.ts";
import { parseClaudeEvent } from "./claude.ts";

/** Returns the adapter for any program. It may report its usage as Claude Code's `result` event does. */
export function createProgramAdapter(argv: string[]): AgentAdapter {
  return {
    name: basename(argv[0]),
    permissions: "do anything that you can: Istok does not confine it",
    hasTools: false,
    costReport: "final",
    buildCommand: ({ extraArgs }) => ({ argv: [...argv, ...extraArgs] }),
    parseEvent: (event) => event.type === "result" ? parseClaudeEvent(event) : undefined,
  };
}
