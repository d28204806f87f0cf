import { getConfigHome } from "../directories.ts";
import { requireManager, runCommand, runCommandOrThrow, type ServiceManager } from "./manager.ts";

const UNIT = "istok-ui.service";

/** systemd rejects a program path that contains one of these characters, so such a program is run through `env`. */
const INVALID_PROGRAM_CHARACTERS = /["'\\$\p{Cc}]/u;
const ENV = "/usr/bin/env";

export function createSystemdManager(): ServiceManager {
  const runSystemctl = (...args: string[]): Promise<void> =>
    runCommandOrThrow(`See \`journalctl --user -u ${UNIT}\`.`, "systemctl", "--user", ...args);
  return {
    name: "systemd",
    file: `${getConfigHome()}/systemd/user/${UNIT}`,
    renderDefinition: renderUnit,
    parseCommand: parseUnitCommand,
    requireAvailable: async () =>
      requireManager("systemd", await runCommand("systemctl", "--user", "show-environment")),
    async register(): Promise<void> {
      await runSystemctl("daemon-reload");
      await runSystemctl("enable", UNIT);
    },
    async unregister(removeFile): Promise<void> {
      await runSystemctl("disable", "--now", UNIT);
      removeFile();
      await runSystemctl("daemon-reload");
    },
    start: () => runSystemctl("start", UNIT),
    stop: () => runSystemctl("stop", UNIT),
    restart: () => runSystemctl("restart", UNIT),
    isRunning: async () => (await runCommand("systemctl", "--user", "is-active", "--quiet", UNIT)).success,
    async loadLingerHint(): Promise<string | undefined> {
      const { output } = await runCommand("loginctl", "show-user", String(Deno.uid()), "--property=Linger");
      if (output === "Linger=yes") return undefined;
      return "systemd stops it when you log out; `loginctl enable-linger` keeps it running.";
    },
  };
}

export function renderUnit(argv: string[], path: string): string {
  const args = INVALID_PROGRAM_CHARACTERS.test(argv[0]) ? [ENV, ...argv] : argv;
  return `# Written by \`istok ui service install\`, which replaces any edit.
[Unit]
Description=Istok web UI

[Service]
Type=exec
ExecStart=${args.map((arg) => quoteArgument(arg).replaceAll("$", "$$$$")).join(" ")}
Environment=${quoteArgument(`PATH=${path}`)}
# The link that it prints holds the token.
StandardOutput=null
StandardError=journal
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
`;
}

export function parseUnitCommand(unit: string): string[] {
  const line = unit.match(/^ExecStart=([^\r\n]*)/m)?.[1].replace(/([%$])\1/g, "$1") ?? "";
  const args = (line.match(/"(?:[^"\\]|\\["\\bfnrt]|\\u\w{4})*"|\S+/g) ?? [])
    .map((arg) => /^".*"$/s.test(arg) ? JSON.parse(arg) : arg);
  return args[0] === ENV ? args.slice(1) : args;
}

/** Quotes `arg` for a unit file. systemd accepts JSON escapes, and treats `%` as the start of a specifier. */
function quoteArgument(arg: string): string {
  return /^[\w@+=:,./-]+$/.test(arg) ? arg : JSON.stringify(arg).replaceAll("%", "%%");
}
