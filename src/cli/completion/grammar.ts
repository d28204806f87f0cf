import { GLOBAL_FIELDS } from "../../ops/fields/global.ts";
import { buildFlagTable } from "../../ops/framework/command_line.ts";
import { getFrontEndFields } from "../../ops/framework/input.ts";
import type { Catalog, Fields, Operation } from "../../ops/framework/operation.ts";

export interface Candidate {
  text: string;
  description: string;
}

/** The completion candidates after one command or group. Each shell's script contains the same tables. */
export interface CommandNode {
  /** The full command path, including the program name, such as `istok task list`. */
  name: string;
  flags: Candidate[];
  /** For each argument index, the subcommands or the argument's choices. */
  positions: Candidate[][];
  /** Maps each flag that takes a value to its choices, which may be empty. */
  values: Map<string, readonly string[]>;
}

export interface Grammar {
  /** The flags that every command takes. */
  common: Pick<CommandNode, "flags" | "values">;
  nodes: CommandNode[];
}

/** The commands to complete. */
export interface CommandTree {
  commands: Catalog;
  groupSummaries: Record<string, string>;
  getSubcommandNames(prefix: string): string[];
}

export async function loadGrammar(tree: CommandTree): Promise<Grammar> {
  const common = buildFlagCandidates(GLOBAL_FIELDS);
  common.flags.push({ text: "--help", description: "Show the help" });
  return { common, nodes: await loadCommandNodes(tree, "") };
}

async function loadCommandNodes(tree: CommandTree, command: string): Promise<CommandNode[]> {
  const commandFields = Object.entries(getFrontEndFields((await loadCommand(tree, command))?.input ?? {}, "cli"))
    .filter(([key]) => !(key in GLOBAL_FIELDS));
  const subcommands = await Promise.all(
    tree.getSubcommandNames(command).map(async (text) => {
      const name = `${command} ${text}`.trimStart();
      return { text, name, description: (await loadCommand(tree, name))?.summary ?? tree.groupSummaries[name] ?? "" };
    }),
  );
  const choices = commandFields.filter(([, field]) => field.positional && !field.trailing)
    .map(([, field]) => (field.choices ?? []).map((text) => ({ text, description: String(field.description) })));
  const node = {
    name: `istok ${command}`.trimEnd(),
    positions: subcommands.length > 0 ? [subcommands] : choices,
    ...buildFlagCandidates(Object.fromEntries(commandFields)),
  };
  return [node, ...(await Promise.all(subcommands.map(({ name }) => loadCommandNodes(tree, name)))).flat()];
}

async function loadCommand(tree: CommandTree, command: string): Promise<Operation | undefined> {
  return Object.hasOwn(tree.commands, command) ? (await tree.commands[command]()).default : undefined;
}

/** The flag form of a positional field is recognized, but not suggested. */
function buildFlagCandidates(fields: Fields): Pick<CommandNode, "flags" | "values"> {
  const table = [...buildFlagTable(fields)];
  return {
    flags: table.filter(([, { field }]) => !field.positional).map(([text, { field, fromFile }]) => ({
      text,
      description: fromFile ? `${field.description}, from a file` : String(field.description),
    })),
    values: new Map(
      table.filter(([, { field }]) => field.type !== "boolean").map(([text, { field }]) => [text, field.choices ?? []]),
    ),
  };
}
