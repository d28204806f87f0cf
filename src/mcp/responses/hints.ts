import { formatArgumentFlag, type HintArguments } from "../../base/command_syntax.ts";
import {
  type ArgumentReference,
  type CommandReference,
  formatShellReference,
  type HintText,
  renderHint,
} from "../../base/hints.ts";
import { buildFlagTable } from "../../ops/framework/command_line.ts";
import type { FieldSyntax } from "../../ops/framework/fields.ts";
import type { ToolSignature } from "../tools/core_index.ts";
import type { Tool, ToolRegistry } from "../tools/registry.ts";

/** Equivalent core commands, used if the tool for the operation in the key is not listed. */
const FALLBACK_COMMANDS: Record<string, CommandReference> = {
  "task claim": { operation: "task start", arguments: {} },
  "task ready": { operation: "task list", arguments: { state: ["ready"] } },
};

/**
 * Renders `text` for MCP: a command becomes a call of a listed tool, and an argument becomes its field name.
 * A reference that no listed tool covers keeps its CLI syntax, for the agent's shell.
 */
export function renderHintForModel(text: HintText, currentTool: Tool | undefined, registry: ToolRegistry): string {
  return renderHint(text, (reference) => {
    const toolSyntax = "operation" in reference
      ? formatCommand(reference, registry)
      : formatArgument(reference, currentTool ? [currentTool, ...registry.listedTools] : registry.listedTools);
    return toolSyntax ?? formatShellReference(reference);
  });
}

/** Formats a call of the tool `name` as it appears in responses. */
export function formatToolCall(name: string, values: Record<string, unknown> = {}): string {
  return Object.keys(values).length > 0 ? `${name} ${JSON.stringify(values)}` : name;
}

function formatCommand({ operation, arguments: values }: CommandReference, registry: ToolRegistry): string | undefined {
  const tool = registry.getListedTool(operation);
  if (!tool) {
    const fallback = FALLBACK_COMMANDS[operation];
    return fallback && formatCommand({ ...fallback, arguments: { ...fallback.arguments, ...values } }, registry);
  }
  const keys = tool.listedArguments.filter((key) => key in values);
  if (keys.length < Object.keys(values).length) return undefined;
  return formatToolCall(
    tool.name,
    Object.fromEntries(keys.map((key) => [key, toArgumentValue(values[key], tool.fields[key])])),
  );
}

function toArgumentValue(value: HintArguments[string], { type, trailing }: FieldSyntax): unknown {
  // A single placeholder would lead the model to pass the entire command line as one string.
  if (trailing && String(value) === "COMMAND") return ["PROGRAM", "ARG"];
  return type === "string" ? String(value) : value;
}

/** Formats the reference with the field name of the first of `tools` that has the argument. */
function formatArgument(
  { argument, value }: ArgumentReference,
  tools: readonly Pick<ToolSignature, "fields">[],
): string | undefined {
  for (const { fields } of tools) {
    const key = buildFlagTable(fields).get(formatArgumentFlag(argument))?.key;
    if (key === undefined) continue;
    if (value === undefined) return `\`${key}\``;
    return typeof value === "number" ? `${key}: ${value}` : `\`${key}\` ${value}`;
  }
}
