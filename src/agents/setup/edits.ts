import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../base/errors.ts";
import { SECOND } from "../../base/time.ts";
import type { Agent, HookFormat, ServerLocation } from "../catalog.ts";
import { openConfigEditor } from "../config/files.ts";
import { listVariablesToForward } from "./forwarded_variables.ts";
import type { ConfigEditor, KeyPath } from "../config/config_editor.ts";
import { HOOK_EVENTS } from "../names.ts";
import {
  buildHookCommand,
  buildServerCommand,
  getHookKeyPath,
  getServerKeyPath,
  listRetiredLocationsInUse,
  readHookEntries,
  readServerEntry,
} from "./entries.ts";

/** One of Istok's settings. Other entries in a file are never displayed, because they may contain secrets. */
export interface Setting {
  key: string;
  /** Undefined for a removed setting. */
  value?: unknown;
}

/** Adds or removes Istok's settings in one of an agent's files. Both methods return the changed settings. */
export interface ConfigPatch {
  file: string;
  /** Undefined for a retired file, from which `setup` removes its entry. */
  add?(editor: ConfigEditor, database: string): Setting[];
  remove(editor: ConfigEditor): Setting[];
}

const HOOK_TIMEOUT_SECONDS = 10;
/** Agents expand these placeholders before they start a server, and have no escape syntax for them. */
const PLACEHOLDER = /\$\{|\{(env|file):/;

/** Returns one patch per file. Retired files come last, so that an entry is never removed before it is copied. */
export function getConfigPatches(agent: Agent): ConfigPatch[] {
  const { serverFile, hooks } = agent;
  const files = new Set([serverFile, hooks?.file ?? serverFile]);
  return [
    ...files.values().map((file): ConfigPatch => ({
      file,
      add: (editor, database) => [
        ...file === serverFile ? addServer(editor, agent, database) : [],
        ...file === hooks?.file ? addHooks(editor, agent, hooks, database) : [],
      ],
      remove: (editor) => [
        ...file === serverFile ? removeServer(editor, agent) : [],
        ...file === hooks?.file ? removeHooks(editor, hooks) : [],
      ],
    })),
    ...listRetiredLocationsInUse(agent).map((location): ConfigPatch => ({
      file: location.serverFile,
      remove: (editor) => removeServer(editor, location),
    })),
  ];
}

function addServer(editor: ConfigEditor, agent: Agent, database: string): Setting[] {
  const unsafeArg = buildServerCommand(database).find((arg) => PLACEHOLDER.test(arg));
  if (unsafeArg) {
    const hint = "Move it to a plainer path, or reach it through a link, then repeat `istok setup`.";
    throw new UsageError(`Cannot register ${unsafeArg}: an agent would expand part of the path as a variable.`, hint);
  }
  const path = getServerKeyPath(agent);
  const previous = readServerEntry(editor, agent);
  const retired = previous ? undefined : listRetiredLocationsInUse(agent)
    .map((location) => readServerEntry(openConfigEditor(location.serverFile), location)).find(Boolean);
  const argv = buildServerCommand(database, (previous ?? retired)?.argv);
  const fields: Record<string, unknown> = agent.isCommandArray
    ? { command: argv }
    : { command: argv[0], args: argv.slice(1) };
  if (retired && Object.keys(retired.env).length > 0) fields.env = retired.env;
  if (agent.hasVariableAllowlist) {
    const previousItems = previous ? [editor.get([...path, "env_vars"]) ?? []].flat() : [];
    fields.env_vars = [...previousItems, ...listVariablesToForward(previous?.forwardedVariables ?? [])];
  }
  // Other fields of an existing entry, such as its environment, belong to the user and are preserved.
  if (previous) return Object.entries(fields).flatMap(([key, value]) => setSetting(editor, [...path, key], value));
  editor.remove(path);
  return setSetting(editor, path, { ...agent.extraFields, ...fields });
}

function removeServer(editor: ConfigEditor, location: ServerLocation): Setting[] {
  const path = getServerKeyPath(location);
  return editor.get(path) === undefined ? [] : [removeSetting(editor, path)];
}

function addHooks(editor: ConfigEditor, agent: Agent, format: HookFormat, database: string): Setting[] {
  const timeout = HOOK_TIMEOUT_SECONDS * (format.isTimeoutInMs ? SECOND : 1);
  const versionSettings = format.version ? setSetting(editor, ["version"], format.version) : [];
  return versionSettings.concat(HOOK_EVENTS.flatMap((event) => {
    const command = buildHookCommand(agent, event, database);
    const previous = readHookEntries(editor, format, event);
    if (previous.length > 0) return previous.flatMap(({ path }) => setSetting(editor, [...path, "command"], command));
    const handler = { type: "command", command, timeout };
    const eventPath = getHookKeyPath(format, event);
    // A group without a matcher matches every tool and source. It is appended, since Codex trusts hooks by index.
    const item = format.isUngrouped ? handler : { hooks: [handler] };
    return setSetting(editor, [...eventPath, Object(editor.get(eventPath)).length ?? 0], item);
  }));
}

function removeHooks(editor: ConfigEditor, format: HookFormat): Setting[] {
  return HOOK_EVENTS.flatMap((event) =>
    readHookEntries(editor, format, event).reverse().map(({ path }) => {
      const isAloneInGroup = !format.isUngrouped && Object(editor.get(path.slice(0, -1))).length === 1;
      return removeSetting(editor, isAloneInGroup ? path.slice(0, -2) : path);
    })
  );
}

function setSetting(editor: ConfigEditor, path: KeyPath, value: unknown): Setting[] {
  if (isDeepStrictEqual(editor.get(path), value)) return [];
  editor.set(path, value);
  // Reading the value back reparses the file, which throws if the edit conflicts with the rest of it.
  return [{ key: path.join("."), value: editor.get(path) }];
}

function removeSetting(editor: ConfigEditor, path: KeyPath): Setting {
  editor.remove(path);
  editor.get(path);
  return { key: path.join(".") };
}
