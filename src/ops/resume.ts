import { renderSessionSummary } from "../views/session_summary.ts";
import { defineOperation } from "./framework/operation.ts";

export default defineOperation({
  summary: "Show where work stands: your open runs, the rules and what is ready",
  examples: ["istok resume"],
  effect: "read",
  frontEnds: ["cli", "mcp"],
  core: {
    description: "Call first in a new or compacted conversation: your task, progress, rules and ready tasks.",
    arguments: { dir: "Worktree path", page: "Cursor of a cut response" },
    alwaysLoad: true,
  },
  input: {},
  run: async (_input, context) =>
    (await import("../services/task/session_summary.ts")).loadSessionSummary(context, await context.resolveCheckout()),
  view: renderSessionSummary,
});
