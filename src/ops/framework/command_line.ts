import { UsageError } from "../../base/errors.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatSuggestion } from "../../text/suggestions.ts";
import type { FieldSyntax } from "./fields.ts";
import type { Fields } from "./operation.ts";

// `node:util` also has an argument parser, but importing it would add 20% to every command's run time.

export interface Flag<Syntax> {
  key: string;
  field: Syntax;
  /** Whether the flag's value is the path of a file that contains the text. */
  fromFile: boolean;
}

export interface CommandLine {
  values: Record<string, unknown>;
  /** Maps a field name to the path of the file that contains its text. */
  files: Record<string, string>;
}

export function formatFlag(key: string, field: FieldSyntax): string {
  return `--${field.flag ?? key.replaceAll("_", "-")}`;
}

/** Maps each flag name and alias to its field. A positional field also has a flag. */
export function buildFlagTable<Syntax extends FieldSyntax>(fields: Record<string, Syntax>): Map<string, Flag<Syntax>> {
  const table = new Map<string, Flag<Syntax>>();
  for (const [key, field] of Object.entries(fields)) {
    if (field.trailing) continue;
    const aliases = (field.aliases ?? []).map((alias) => `--${alias.replaceAll("_", "-")}`);
    for (const name of [formatFlag(key, field), ...aliases]) {
      table.set(name, { key, field, fromFile: false });
      if (field.long) table.set(`${name}-file`, { key, field, fromFile: true });
    }
  }
  return table;
}

/** Assigns `args`, the arguments after the command name, to `fields`. The values remain strings. */
export function parseCommandLine(fields: Fields, args: string[], hint: string): CommandLine {
  const flags = buildFlagTable(fields);
  const trailing = Object.keys(fields).find((key) => fields[key].trailing);
  const commandLine: CommandLine = { values: {}, files: {} };
  const positionals: string[] = [];
  const remainingArgs = args.values();
  for (const arg of remainingArgs) {
    if (arg === "--") {
      if (trailing) commandLine.values[trailing] = [...remainingArgs];
      else for (const positional of remainingArgs) positionals.push(positional);
    } else if (/^--?[a-z][\w-]*(=|$)/i.test(arg)) parseFlag(arg);
    else positionals.push(arg);
  }
  const unsetPositionals = Object.entries(fields).filter(([key, field]) =>
    field.positional && !field.trailing && !(key in commandLine.values)
  );
  for (const [index, [key, field]] of unsetPositionals.entries()) {
    // Skip an optional field if the remaining positionals are needed for required fields.
    const reservedCount = field.required
      ? 0
      : unsetPositionals.slice(index).filter(([, later]) => later.required).length;
    if (positionals.length <= reservedCount) continue;
    commandLine.values[key] = field.type === "array" ? positionals.splice(0) : positionals.shift();
  }
  if (positionals.length === 0) return commandLine;
  const missingField = Object.entries(fields).find(([key, field]) =>
    field.required && !field.positional && !(key in commandLine.values || key in commandLine.files)
  );
  const suggestion = trailing
    ? "Put the command to run after --."
    : missingField
    ? `Did you mean to put ${formatFlag(...missingField)} before it?`
    : "Put quotes around text that has spaces.";
  throw new UsageError(`Unexpected argument "${truncateToLine(positionals[0], 80)}". ${suggestion}`, hint);

  function parseFlag(arg: string): void {
    const [name] = arg.split("=", 1);
    const flag = flags.get(name);
    if (!flag) {
      throw new UsageError(
        `Unknown flag ${truncateToLine(name, 80)}.${formatSuggestion(name, [...flags.keys()])}`,
        hint,
      );
    }
    const { key, field, fromFile } = flag;
    const inlineValue = arg === name ? undefined : arg.slice(name.length + 1);
    const value = inlineValue ?? (field.type === "boolean" ? "true" : remainingArgs.next().value);
    if (value === undefined || (inlineValue === undefined && (flags.has(value) || value === "--"))) {
      throw new UsageError(`${name} needs a value.`, hint);
    }
    if (field.type === "array") ((commandLine.values[key] ??= []) as string[]).push(value);
    // A repeated flag overrides the earlier value, as shell aliases expect, but a repeated long text is an error.
    else if (field.long && (key in commandLine.values || key in commandLine.files)) {
      throw new UsageError(`${formatFlag(key, field)} is given twice.`, hint);
    } else (fromFile ? commandLine.files : commandLine.values)[key] = value;
  }
}
