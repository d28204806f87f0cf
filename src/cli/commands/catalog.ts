import { UsageError } from "../../base/errors.ts";
import { ALIASES, OPERATIONS } from "../../ops/catalog.ts";
import type { Catalog } from "../../ops/framework/operation.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatSuggestion } from "../../text/suggestions.ts";

const SERVICE_VERBS = ["install", "uninstall", "start", "stop", "restart", "status"] as const;

/** Every operation, and the commands that start or manage the other front ends. */
export const COMMANDS: Catalog = {
  ...OPERATIONS,
  "dispatch": () => import("./dispatch.ts"),
  "ui": () => import("./ui.ts"),
  ...Object.fromEntries(
    SERVICE_VERBS.map((verb) => [
      `ui service ${verb}`,
      async () => ({ default: (await import("./ui_service.ts"))[verb] }),
    ]),
  ),
  "mcp": () => import("./mcp.ts"),
  "setup": () => import("./setup.ts"),
  "hook": () => import("./hook.ts"),
  "doctor": () => import("./doctor.ts"),
  "completion": () => import("./completion.ts"),
  "version": () => import("./version.ts"),
};

/** The summary of each command group. */
export const GROUPS: Record<string, string> = {
  project: "Show, rename, move and configure projects",
  task: "Plan, claim and finish work",
  check: "Say what must pass before a task is done",
  run: "Run commands in an attempt, and read its evidence",
  context: "Keep the rules and decisions that agents are given",
  knowledge: "Keep what was learned about the project",
  index: "Inspect or rebuild the code index",
  graph: "Follow definitions, calls and imports",
  secret: "Erase a secret from everything that Istok has stored",
  "ui service": "Keep the web UI running in the background",
};

export interface CommandSelection {
  /** A command name, a command group such as `task`, or "". */
  name: string;
  args: string[];
}

/** Returns the subcommand names directly under `prefix`. */
export function getSubcommandNames(prefix: string): string[] {
  const namePrefix = prefix && `${prefix} `;
  const names = Object.keys(COMMANDS).filter((name) => name.startsWith(namePrefix));
  return [...new Set(names.map((name) => name.slice(namePrefix.length).split(" ")[0]))];
}

/** Splits `args` into the longest command name and the rest. `takesValue` tells if a flag consumes an argument. */
export function selectCommand(args: string[], takesValue: (flag: string) => boolean): CommandSelection {
  let name = "";
  const flags: string[] = [];
  let index = 0;
  for (; index < args.length && args[index] !== "--"; index++) {
    const arg = args[index];
    const choices = getSubcommandNames(name);
    const extendedName = `${name} ${arg}`.trimStart();
    if (choices.length === 0) break;
    if (arg.startsWith("-")) {
      flags.push(arg);
      if (takesValue(arg) && index + 1 < args.length) flags.push(args[++index]);
    } else if (choices.includes(arg)) name = extendedName;
    else if (Object.hasOwn(ALIASES, extendedName)) name = ALIASES[extendedName];
    else if (name in COMMANDS) break;
    else throw createUnknownCommandError(name, arg);
  }
  return { name, args: [...flags, ...args.slice(index)] };
}

function createUnknownCommandError(group: string, arg: string): UsageError {
  const prefix = `istok ${group}`.trimEnd();
  const matchInOtherGroup = Object.keys(COMMANDS).find((name) => name.endsWith(` ${arg}`));
  const suggestion = formatSuggestion(arg, getSubcommandNames(group)) ||
    (matchInOtherGroup ? ` Did you mean ${matchInOtherGroup}?` : "");
  return new UsageError(
    `Unknown command "${prefix} ${truncateToLine(arg, 80)}".${suggestion}`,
    `See \`${prefix} --help\`.`,
  );
}
