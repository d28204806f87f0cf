/** Codex runs a hook only if config.toml holds the hash of the definition that the user trusted. */
import { createHash } from "node:crypto";
import { resolveSymlinks } from "../../system/fs/files.ts";
import { formatList } from "../../text/format.ts";
import type { HookFormat } from "../catalog.ts";
import type { ConfigEditor, KeyPath } from "../config/config_editor.ts";
import { HOOK_EVENTS, type HookEvent } from "../names.ts";
import { readHookEntries } from "../setup/entries.ts";
import { createWarningFinding, type Diagnosis } from "./findings.ts";

const EVENT_LABELS: Record<HookEvent, string> = {
  SessionStart: "session_start",
  PostToolUse: "post_tool_use",
  Stop: "stop",
};
const DEFAULT_TIMEOUT_SECONDS = 600;

export function* diagnoseHookTrust(
  config: ConfigEditor,
  hooks: ConfigEditor,
  format: HookFormat,
): Generator<Diagnosis> {
  if (config.get(["features", "hooks"]) === false) {
    yield createWarningFinding(`${config.file} turns all hooks off.`, "Remove features.hooks.");
  }
  const isTrusted = (event: HookEvent, path: KeyPath): boolean =>
    [hooks.file, resolveSymlinks(hooks.file)].some((file) => {
      const [, , groupIndex, , handlerIndex] = path;
      const key = [file, EVENT_LABELS[event], groupIndex, handlerIndex].join(":");
      const { enabled, trusted_hash } = Object(config.get(["hooks", "state", key]));
      return enabled !== false && trusted_hash === computeHookHash(hooks, event, path);
    });
  const skippedEvents = HOOK_EVENTS.filter((event) =>
    readHookEntries(hooks, format, event).some(({ path }) => !isTrusted(event, path))
  );
  if (skippedEvents.length === 0) return;
  yield createWarningFinding(
    `Codex skips Istok's hooks for ${formatList(skippedEvents)}: they are untrusted, changed since, or disabled.`,
    "Start Codex, and trust them in its /hooks screen.",
  );
}

/** The hash covers the handler with its defaults, and its group's matcher, as JSON with sorted keys. */
function computeHookHash(hooks: ConfigEditor, event: HookEvent, path: KeyPath): string {
  const definition = {
    event_name: EVENT_LABELS[event],
    matcher: event === "Stop" ? undefined : hooks.get([...path.slice(0, -2), "matcher"]),
    hooks: [{ async: false, timeout: DEFAULT_TIMEOUT_SECONDS, ...Object(hooks.get(path)) }],
  };
  const sortedKeys = [...Object.keys(definition), ...Object.keys(definition.hooks[0])].sort();
  return `sha256:${createHash("sha256").update(JSON.stringify(definition, sortedKeys)).digest("hex")}`;
}
