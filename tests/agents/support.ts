import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

/** Sets the sandbox's PATH to `sandbox.bin` (git, ps and sh only), hiding installed agents and service managers. */
export function isolateSandbox(sandbox = Sandbox.createRepository()) {
  sandbox.bin = `${sandbox.root}/bin`;
  Deno.mkdirSync(sandbox.bin);
  for (const program of ["git", "ps", "sh"]) {
    const programPath = sandbox.env.PATH.split(":").map((directory) => `${directory}/${program}`).find(isExistingPath);
    Deno.symlinkSync(programPath, `${sandbox.bin}/${program}`);
  }
  // A server that gets only HOME and PATH also shares the extracted executable.
  if (!sandbox.env.XDG_CACHE_HOME.startsWith(sandbox.home)) {
    Deno.symlinkSync(sandbox.env.XDG_CACHE_HOME, `${sandbox.home}/.cache`);
  }
  sandbox.env.PATH = sandbox.bin;
  return sandbox;
}

export function isExistingPath(path) {
  try {
    return !!Deno.lstatSync(path);
  } catch {
    return false;
  }
}

/** Reads `path` as UTF-8, preserving any byte order mark. */
export function readText(path) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
}

export function writeScript(path, body) {
  Deno.writeTextFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

export function findFreePort() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.close();
  return listener.addr.port;
}

/** Returns functions that send hook events for `sessionId`. Each asserts exit code 0 and an empty stderr. */
export function createHookSession(sandbox, sessionId, agent = "claude") {
  const sendEvent = async (event, fields = {}) => {
    const stdin = JSON.stringify({ session_id: sessionId, cwd: sandbox.repo, hook_event_name: event, ...fields });
    const { code, stdout, stderr } = await sandbox.run(["hook", agent, event], { stdin, cwd: sandbox.home });
    assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
    return stdout;
  };
  return {
    sendSessionStart: (fields) => sendEvent("SessionStart", { source: "compact", ...fields }),
    sendPostToolUse: (tool_name, tool_input, tool_response, fields) =>
      sendEvent("PostToolUse", { tool_name, tool_input, tool_response, ...fields }),
    sendStop: async (fields) => JSON.parse(await sendEvent("Stop", { stop_hook_active: false, ...fields }) || "null"),
    async runShellCommand(command) {
      await this.sendPostToolUse("Bash", { command: `istok ${command}` }, {
        stdout: await sandbox.runText(command),
        stderr: "",
      });
    },
  };
}

/**
 * Installs a fake `systemctl` that tracks only whether the unit is running. It runs `preamble` first.
 * Returns a function that reads the state-changing subcommands it has received.
 */
export function installFakeSystemctl(sandbox, preamble = "") {
  writeScript(
    `${sandbox.bin}/systemctl`,
    `${preamble}
    [ "$1" = --user ] || exit 9
    case $2 in
      show-environment) exit ;;
      is-active) [ -s "$0.running" ]; exit ;;
      start | restart) echo yes > "$0.running" ;;
      stop | disable) : > "$0.running" ;;
    esac
    echo "$2" >> "$0.calls"`,
  );
  return () => readText(`${sandbox.bin}/systemctl.calls`).trim().split("\n");
}
