import type { JSONObject, Tool as ToolDefinition } from "@modelcontextprotocol/server";
import { createHint, type HintText } from "../base/hints.ts";
import type { Field } from "../ops/framework/fields.ts";
import { renderHintForModel } from "./responses/hints.ts";
import { type CoreIndex, DEFAULT_SELECTION } from "./tools/core_index.ts";
import { loadListedTools, type Tool, ToolRegistry } from "./tools/registry.ts";
import type { ToolSelection } from "./tools/settings.ts";

/** Returns the `tools/list` result for the profile and tool set in `selection`. */
export async function listTools(selection: ToolSelection): Promise<ToolDefinition[]> {
  const registry = await ToolRegistry.load(selection);
  return (await loadListedTools(selection)).map((tool) =>
    buildToolDefinition(tool, (text) => renderHintForModel(text, tool, registry))
  );
}

export async function buildCoreIndex(): Promise<CoreIndex> {
  const { listedTools } = await ToolRegistry.load(DEFAULT_SELECTION);
  return {
    signatures: listedTools,
    definitions: await listTools(DEFAULT_SELECTION),
  };
}

function buildToolDefinition(
  { name, operation, fields, listedArguments = [] }: Tool,
  renderText: (text: HintText) => string,
): ToolDefinition {
  const { core, summary, details, effect } = operation;
  // If `run_id` is not listed, `task_id` is the only way to identify the run.
  const needsTask = "run_id" in fields && !listedArguments.includes("run_id");
  const required = listedArguments.filter((key) => fields[key].required || (key === "task_id" && needsTask));
  const describeArgument = (key: string): string => core?.arguments[key] ?? renderText(fields[key].description);
  return {
    name,
    description: core?.description ?? renderText(createHint`${summary}. ${details ?? ""}`).trimEnd(),
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(
        listedArguments.map((key) => [key, buildFieldSchema(fields[key], describeArgument(key))]),
      ),
      ...required.length > 0 && { required },
    },
    annotations: {
      readOnlyHint: effect === "read",
      // A user's command can do anything.
      destructiveHint: effect === "destroy" || effect === "execute",
      idempotentHint: effect === "read",
      openWorldHint: effect === "execute",
    },
    ...core?.alwaysLoad && { _meta: { "anthropic/alwaysLoad": true } },
  };
}

/** Uses only JSON Schema keywords that every client accepts. Omits the alternative forms that the server coerces. */
function buildFieldSchema({ type, choices }: Field<unknown>, description: string): JSONObject {
  const values = choices && { enum: [...choices] };
  return {
    type,
    ...type === "array" ? { items: { type: "string", ...values } } : values,
    description,
  };
}
