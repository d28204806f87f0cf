import { hasRequiredRole } from "../../base/actor.ts";
import { ALIASES, loadOperation, type OperationName, OPERATIONS } from "../../ops/catalog.ts";
import { DIR } from "../../ops/fields/common.ts";
import { lineField } from "../../ops/framework/fields.ts";
import { getFrontEndFields } from "../../ops/framework/input.ts";
import { type Fields, isExposed, type Operation } from "../../ops/framework/operation.ts";
import { readCoreIndex, type ToolSignature } from "./core_index.ts";
import type { ToolSelection } from "./settings.ts";

/** An operation exposed as an MCP tool. */
export interface Tool {
  name: string;
  /** The CLI command name. */
  command: string;
  operation: Operation;
  /** All arguments that the tool accepts. */
  fields: Fields;
  /** The arguments that `tools/list` includes, or undefined if the tool is not listed. */
  listedArguments: string[] | undefined;
}

/** The tool whose `page` argument returns the remainder of any truncated response. */
export const PAGING_TOOL = "resume";

const PAGE_FIELD = lineField("Cursor from a truncated response");

const ALL_OPERATIONS = Object.keys(OPERATIONS) as OperationName[];

export class ToolRegistry {
  readonly #signatures: Map<string, ToolSignature>;
  readonly #tools = new Map<OperationName, Tool>();

  private constructor(private readonly selection: ToolSelection, readonly listedTools: ToolSignature[]) {
    this.#signatures = new Map(listedTools.flatMap((tool) => listToolNames(tool).map((name) => [name, tool])));
  }

  static async load(selection: ToolSelection): Promise<ToolRegistry> {
    const signatures = readCoreIndex(selection)?.signatures ?? (await loadListedTools(selection)).map(toSignature);
    return new ToolRegistry(selection, signatures);
  }

  /** Returns the listed tool whose tool name, command name or alias is `name`. */
  getListedTool(name: string): ToolSignature | undefined {
    return this.#signatures.get(toToolName(name));
  }

  /** Like getListedTool(), but loads the tool's operation, and includes unlisted tools. */
  async loadTool(name: string): Promise<Tool | undefined> {
    const command = this.getListedTool(name)?.command as OperationName | undefined;
    for (const candidate of command ? [command] : sortByLikelihood(toToolName(name))) {
      const tool = this.#tools.get(candidate) ?? createTool(candidate, await loadOperation(candidate), this.selection);
      this.#tools.set(candidate, tool);
      if (isExposed(tool.operation, "mcp") && listToolNames(tool).includes(toToolName(name))) return tool;
    }
  }
}

export async function loadListedTools(selection: ToolSelection): Promise<Tool[]> {
  const tools = await Promise.all(
    ALL_OPERATIONS.map(async (name) => createTool(name, await loadOperation(name), selection)),
  );
  return tools.filter((tool) => isExposed(tool.operation, "mcp") && tool.listedArguments);
}

function toSignature({ name, command, fields, listedArguments = [] }: Tool): ToolSignature {
  const syntaxEntries = Object.entries(fields)
    .map(([key, { type, flag, aliases, long, trailing }]) => [key, { type, flag, aliases, long, trailing }]);
  return { name, command, fields: Object.fromEntries(syntaxEntries), listedArguments };
}

/** Returns every operation, with the one whose command is `toolName` first. Only a few tools have another name. */
function sortByLikelihood(toolName: string): OperationName[] {
  return [...ALL_OPERATIONS.filter((command) => toToolName(command) === toolName), ...ALL_OPERATIONS];
}

function listToolNames({ name, command }: Pick<Tool, "name" | "command">): string[] {
  return [name, command, ...Object.keys(ALIASES).filter((alias) => ALIASES[alias] === command)].map(toToolName);
}

function toToolName(command: string): string {
  return command.replace(/[ -]/g, "_");
}

function createTool(command: string, operation: Operation, selection: ToolSelection): Tool {
  const name = operation.toolName ?? toToolName(command);
  const fields = {
    ...getFrontEndFields(operation.input, "mcp"),
    dir: DIR,
    ...name === PAGING_TOOL && { page: PAGE_FIELD },
  };
  return { name, command, operation, fields, listedArguments: getListedArguments(operation, fields, selection) };
}

function getListedArguments(operation: Operation, fields: Fields, selection: ToolSelection): Tool["listedArguments"] {
  const { core, role = "worker", listedFor = operation.role } = operation;
  if (!hasRequiredRole(selection.profile, role)) return undefined;
  if (selection.tools === "full") return Object.keys(fields);
  if (core) return Object.keys(core.arguments);
  return listedFor && hasRequiredRole(selection.profile, listedFor) ? Object.keys(fields) : undefined;
}
