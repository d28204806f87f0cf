import { GLOBAL_FIELDS } from "../ops/fields/global.ts";
import { formatFlag } from "../ops/framework/command_line.ts";
import type { Field } from "../ops/framework/fields.ts";
import { getFrontEndFields } from "../ops/framework/input.ts";
import type { Fields, Operation } from "../ops/framework/operation.ts";
import { indentLines, joinLines, joinParagraphs } from "../views/layout.ts";
import { COMMANDS, getSubcommandNames, GROUPS } from "./commands/catalog.ts";
import { createPainter } from "./terminal/output.ts";

const INTRODUCTION = "Istok keeps a repository's tasks, rules and knowledge for coding agents, and proves their work.";

const FIRST_STEPS = [
  "istok init",
  "istok check add test -- npm test",
  'istok task start --title "Fix the login redirect"',
  'istok task done 1 --note "Redirect keeps the query string"',
];

/** Renders the help for the command or group `name`, or for the program if `name` is empty. */
export async function renderHelp(name: string): Promise<string> {
  const commands = await loadCommandSummaries(name);
  const operation = Object.hasOwn(COMMANDS, name) ? (await COMMANDS[name]()).default : undefined;
  if (operation) {
    const fields = Object.entries(getFrontEndFields(operation.input, "cli"));
    return joinParagraphs(
      `${operation.summary}.`,
      operation.details?.toString(),
      renderSection("Usage", formatUsage(name, operation)),
      renderSection("Commands", renderColumns(commands.map(({ command, summary }) => [command, summary]))),
      renderSection("Arguments", renderFieldTable(fields.filter(([, field]) => field.positional))),
      renderSection("Flags", renderFieldTable(fields.filter(([, field]) => !field.positional))),
      renderSection("Global flags", renderFieldTable(Object.entries(GLOBAL_FIELDS))),
      renderSection("Examples", joinLines(...operation.examples)),
    );
  }
  const prefix = `istok ${name}`.trimEnd();
  return joinParagraphs(
    name ? GROUPS[name] && `${GROUPS[name]}.` : INTRODUCTION,
    renderSection("Usage", `${prefix} COMMAND [flags]`),
    renderSection("Commands", renderColumns(commands.map(({ command, summary }) => [command, summary]))),
    renderSection("Global flags", renderFieldTable(Object.entries(GLOBAL_FIELDS))),
    renderSection(
      "Examples",
      joinLines(...name ? commands.slice(0, 3).flatMap(({ example }) => example ?? []) : FIRST_STEPS),
    ),
    `See \`${prefix} COMMAND --help\` for more.`,
  );
}

export function formatUsage(name: string, operation: Operation): string {
  const fields = Object.entries(getFrontEndFields(operation.input, "cli"));
  const bracketIfOptional = (field: Field<unknown>, text: string): string => field.required ? text : `[${text}]`;
  return [
    `istok ${name}`,
    ...fields.filter(([, field]) => field.positional && !field.trailing).map(([, field]) =>
      bracketIfOptional(field, field.positional!)
    ),
    ...fields.filter(([, field]) => field.required && !field.positional).map(([key, field]) =>
      formatFieldSyntax(key, field)
    ),
    "[flags]",
    ...fields.filter(([, field]) => field.trailing).map(([, field]) =>
      bracketIfOptional(field, `-- ${field.positional}`)
    ),
  ].join(" ");
}

/** Returns the command-line syntax of `field` and its full description. */
export function describeField(key: string, field: Field<unknown>): [string, string] {
  const notes = [
    field.required && !field.positional && "required",
    field.type === "array" && !field.trailing && "repeatable",
    field.long && `or ${formatFlag(key, field)}-file FILE, - for stdin`,
    field.env,
  ].filter(Boolean);
  const choices = field.choices ? `: ${field.choices.join(", ")}` : "";
  return [
    formatFieldSyntax(key, field),
    `${field.description}${choices}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`,
  ];
}

/** The flags whose last word does not name their value. */
const PLACEHOLDERS: Record<string, string> = {
  ...{ blocked_by: "TASK", blocker: "TASK", parent: "TASK", superseded_by: "ID", supersedes: "ID", accept: "ID" },
  ...{ timeout: "DURATION", patience: "DURATION", logs_older_than: "DURATION", expires_at: "TIME" },
  ...{ into: "BRANCH", base: "REV", max_cost: "USD", clear: "FIELD", choose: "VALUE", execution: "ID" },
  ...{ database: "FILE", junit: "FILE", output: "FILE", summary: "FILE", cwd: "DIR", explain: "PATH" },
  ...{ ignore: "GLOB", report: "GLOB", grep: "PATTERN" },
};

function formatFieldSyntax(key: string, field: Field<unknown>): string {
  if (field.positional) return field.positional;
  if (field.type === "boolean") return formatFlag(key, field);
  const value = field.type === "integer"
    ? "N"
    : field.long
    ? "TEXT"
    : PLACEHOLDERS[key] ?? key.split("_").at(-1)!.toUpperCase();
  return `${formatFlag(key, field)} ${value}`;
}

interface CommandSummary {
  command: string;
  summary: string;
  example?: string;
}

/** Lists the top-level commands and groups if `name` is empty, and otherwise every command under `name`. */
function loadCommandSummaries(name: string): Promise<CommandSummary[]> {
  const names = name
    ? Object.keys(COMMANDS).filter((command) => command.startsWith(`${name} `))
    : getSubcommandNames("");
  return Promise.all(names.map(async (command) => {
    if (!Object.hasOwn(COMMANDS, command)) return { command, summary: GROUPS[command] };
    const { summary, examples } = (await COMMANDS[command]()).default;
    return { command: command.slice(name.length).trimStart(), summary, example: examples[0] };
  }));
}

function renderFieldTable(fields: [string, Fields[string]][]): string {
  return renderColumns(fields.map(([key, field]) => describeField(key, field)));
}

function renderColumns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return joinLines(...rows.map(([left, right]) => `${left.padEnd(width)}  ${right}`));
}

function renderSection(heading: string, body: string): string {
  return body && `${createPainter(Deno.stdout)("strong", `${heading}:`)}\n${indentLines(body)}`;
}
