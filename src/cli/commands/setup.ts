import { AGENT_NAMES, matchName } from "../../agents/names.ts";
import {
  AGENT_INSTRUCTIONS,
  hasChanges,
  renderChanges,
  renderOutcome,
  type SetupResult,
} from "../../agents/setup/view.ts";
import { GLOBAL_FIELDS } from "../../ops/fields/global.ts";
import { booleanField, enumField } from "../../ops/framework/fields.ts";
import { defineOperation } from "../../ops/framework/operation.ts";
import { joinParagraphs } from "../../views/layout.ts";
import { PLAIN_STYLE } from "../../views/style.ts";
import { createPainter } from "../terminal/output.ts";

export default defineOperation({
  summary: "Register Istok with the installed agents",
  details:
    "It adds the MCP server, pinned to this database, to each agent's user settings, with hooks for Claude Code, " +
    "Codex, Gemini CLI and Copilot (`vscode` or `copilot`: one setup serves VS Code and Copilot CLI). " +
    "Nothing else in those files changes, and no tool is approved in advance. In a terminal it asks first.",
  examples: ["istok setup", "istok setup codex --dry-run", "istok setup --undo"],
  effect: "write",
  input: {
    agent: enumField("Only this agent, installed or not", AGENT_NAMES, { positional: "AGENT", find: matchName }),
    dry_run: booleanField("Show the change without making it"),
    undo: booleanField("Take Istok out of the settings again"),
    yes: booleanField("Do not ask first"),
    json: GLOBAL_FIELDS.json,
  },
  async run(input, context): Promise<SetupResult & { asked: boolean }> {
    const { getAgent, findInstalledAgents } = await import("../../agents/catalog.ts");
    const { configureAgents } = await import("../../agents/setup/plan.ts");
    const agents = input.agent ? [getAgent(input.agent)] : findInstalledAgents();
    const request = { database: context.paths.database, undo: input.undo ?? false, apply: false };
    const plannedChanges = await configureAgents(agents, request);
    const hasPendingChanges = !input.dry_run && hasChanges(plannedChanges);
    const asked = hasPendingChanges && !input.yes && !input.json && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
    if (asked) {
      context.options.print?.(
        `${renderChanges(plannedChanges, { ...PLAIN_STYLE, colorize: createPainter(Deno.stdout) })}\n\n`,
      );
    }
    const applied = hasPendingChanges && (!asked || confirm("Make these changes?"));
    return {
      // An agent may have saved its settings during the confirmation prompt, so they are read again.
      agents: applied ? await configureAgents(agents, { ...request, apply: true }) : plannedChanges,
      database: request.database,
      applied,
      asked,
      instructions: input.undo ? null : AGENT_INSTRUCTIONS,
    };
  },
  view: (result, style) =>
    joinParagraphs(
      renderChanges(result.agents.filter(({ error }) => error || !result.asked), style),
      renderOutcome(result, style),
    ),
  exitCode: ({ agents }) => Number(agents.some(({ error }) => error)),
});
