import { quoteShellArgument } from "../../base/command_syntax.ts";
import { basename } from "../../base/paths.ts";
import { parseScript } from "../../checks/policy/shell_script.ts";
import { isObject } from "../../sync/input/json.ts";
import { getSelfCommand } from "../../system/runtime.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";
import type { Agent, HookFormat, ServerLocation } from "../catalog.ts";
import type { ConfigEditor, KeyPath } from "../config/config_editor.ts";
import { HOOK_EVENTS, type HookEvent, matchName } from "../names.ts";

/** Istok's MCP server entry in an agent's settings. */
export interface ServerEntry {
  argv: string[];
  env: Record<string, string>;
  /** The names in `env_vars`: the variables that the agent passes on from its own environment. */
  forwardedVariables: string[];
  disabled: boolean;
}

export interface HookEntry {
  /** The key path of one handler. */
  path: KeyPath;
  command: string;
  argv: string[];
}

export function getServerKeyPath({ serversKey }: ServerLocation): KeyPath {
  return [serversKey, "istok"];
}

export function readServerEntry(editor: ConfigEditor, location: ServerLocation): ServerEntry | undefined {
  const entry = editor.get(getServerKeyPath(location));
  if (!isObject(entry) || !entry.command) return undefined;
  const variables = Object.entries(Object(entry.env ?? entry.environment));
  return {
    argv: [entry.command, entry.args ?? []].flat().map(String),
    env: Object.fromEntries(variables.map(([name, value]) => [name, String(value)])),
    forwardedVariables: [entry.env_vars ?? []].flat().map((item) => String(Object(item).name ?? item)),
    disabled: entry.enabled === false || entry.disabled === true,
  };
}

/** Omits files that do not mention Istok, so that an unrelated malformed file does not fail `setup`. */
export function listRetiredLocationsInUse({ retiredServerLocations = [] }: Agent): ServerLocation[] {
  return retiredServerLocations.filter(({ serverFile }) => readTextIfPresent(serverFile)?.includes('"istok"'));
}

export function getHookKeyPath({ eventNames }: HookFormat, event: HookEvent): KeyPath {
  return ["hooks", eventNames?.[event] ?? event];
}

/** Returns the argv that starts this executable on `database`, preserving the other flags of `previousArgv`. */
export function buildServerCommand(database: string, previousArgv: string[] = []): string[] {
  const flags = previousArgv.includes("mcp") ? previousArgv.slice(previousArgv.indexOf("mcp") + 1) : [];
  const preservedFlags = flags.filter((arg, index) =>
    !/^--database(=|$)/.test(arg) && flags[index - 1] !== "--database"
  );
  return [...getSelfCommand(), "mcp", "--database", database, ...preservedFlags];
}

export function buildHookCommand(agent: Agent, event: HookEvent, database: string): string {
  return [...getSelfCommand(), "hook", agent.name, event, "--database", database].map(quoteShellArgument).join(" ");
}

/** Returns the last value of `flag` in `argv`, or undefined if it is absent. */
export function getFlagValue(argv: string[], flag: string): string | undefined {
  const args = argv.flatMap((arg) => arg.startsWith(`${flag}=`) ? [flag, arg.slice(flag.length + 1)] : arg);
  return args.includes(flag) ? args[args.lastIndexOf(flag) + 1] : undefined;
}

/** Returns the handlers of `event` that only run Istok's hook. Excludes user scripts, even those that call Istok. */
export function readHookEntries(editor: ConfigEditor, format: HookFormat, event: HookEvent): HookEntry[] {
  const listItemPaths = (path: KeyPath): KeyPath[] =>
    [editor.get(path)].filter(Array.isArray).flat().map((_item, index) => [...path, index]);
  return listItemPaths(getHookKeyPath(format, event))
    .flatMap((path) => format.isUngrouped ? [path] : listItemPaths([...path, "hooks"]))
    .flatMap((path) => {
      const command = String(Object(editor.get(path)).command);
      const argv = parseSingleCommand(command);
      return isIstokHook(argv) ? { path, command, argv } : [];
    });
}

function parseSingleCommand(script: string): string[] {
  const commands = parseScript(script).flatMap(({ pipelines }) => pipelines).flatMap(({ commands }) => commands);
  return commands.length === 1 ? commands[0].words : [];
}

/** The executable may have any name, so the exact argument form that `setup` writes also matches. */
function isIstokHook(argv: string[]): boolean {
  const index = argv.indexOf("hook");
  if (index < 1 || !matchName(HOOK_EVENTS, argv[index + 2] ?? "")) return false;
  return basename(argv[index - 1]) === "istok" || argv[index + 3] === "--database";
}
