import { AGENTS_WITH_HOOKS, HOOK_EVENTS, matchName } from "../../agents/names.ts";
import { enumField, makeRequired } from "../../ops/framework/fields.ts";
import { defineOperation } from "../../ops/framework/operation.ts";

export default defineOperation({
  summary: "Handle an agent's hook, given as JSON on standard input",
  details: "`istok setup` installs these. SessionStart restores the task and the rules, PostToolUse keeps the lease " +
    "alive and delivers comments, and Stop asks once for proof or a handoff. " +
    "It always exits with 0; ISTOK_DEBUG=1 shows why it is silent.",
  examples: [`echo '{"session_id": "1"}' | istok hook claude SessionStart`],
  effect: "write",
  input: {
    agent: makeRequired(enumField("The agent", AGENTS_WITH_HOOKS, { positional: "AGENT", find: matchName })),
    event: makeRequired(enumField("The event", HOOK_EVENTS, { positional: "EVENT", find: matchName })),
  },
  async run({ agent, event }, context): Promise<void> {
    const { printHookOutput } = await import("./plain_hook.ts");
    await printHookOutput(agent, event, context.clock, context.paths.database, { directory: context.directory });
  },
  view: () => "",
});
