import { ROLES } from "../../base/actor.ts";
import { SECOND } from "../../base/time.ts";
import { TOOL_SETS } from "../../mcp/tools/settings.ts";
import { GLOBAL_FIELDS } from "../../ops/fields/global.ts";
import { booleanField, durationField, enumField } from "../../ops/framework/fields.ts";
import { defineOperation } from "../../ops/framework/operation.ts";

/** With the 1 s grace period that follows the timeout, a response is sent within 45 s. */
const RESPONSE_TIMEOUT_MS = 44 * SECOND;

export default defineOperation({
  summary: "Serve Istok's tools to an agent, over MCP on standard input and output",
  details: "An agent starts this itself once `istok setup` has registered it. " +
    "Profiles guard against drift; they do not confine an agent that has a shell.",
  examples: ["istok mcp", "istok mcp --profile supervisor --tools full"],
  effect: "execute",
  frontEnds: ["cli"],
  input: {
    profile: enumField("What the agent may do; the default is worker", ROLES),
    tools: enumField("The core tools (the default), or all that the profile allows", TOOL_SETS),
    patience: durationField("Timeout after which a call responds with its progress; the default is 44s", {
      env: "ISTOK_MCP_PATIENCE",
    }),
    json: booleanField("Return each result as JSON instead of compact text"),
    actor_id: { ...GLOBAL_FIELDS.actor_id, description: "Who acts; the default is the client's name" },
    actor_name: GLOBAL_FIELDS.actor_name,
  },
  async run(input, context): Promise<void> {
    const { serveMcp } = await import("../../mcp/server.ts");
    await serveMcp({
      connection: context.options.connection,
      startDirectory: context.directory,
      profile: input.profile ?? "worker",
      tools: input.tools ?? "core",
      json: input.json ?? false,
      actorId: input.actor_id,
      actorName: input.actor_name,
      responseTimeoutMs: input.patience ?? RESPONSE_TIMEOUT_MS,
    }, context.signal!);
  },
  view: () => "",
});
