import { decodeXML, escapeUTF8 } from "entities";
import { sleep } from "../../base/time.ts";
import { requireHomeDirectory } from "../directories.ts";
import { type CommandResult, requireManager, runCommand, runCommandOrThrow, type ServiceManager } from "./manager.ts";

const LABEL = "istok.ui";
const MAX_UNLOAD_POLLS = 100;

export function createLaunchdManager(): ServiceManager {
  const file = `${requireHomeDirectory()}/Library/LaunchAgents/${LABEL}.plist`;
  const domain = `gui/${Deno.uid()}`;
  const service = `${domain}/${LABEL}`;
  const runLaunchctl = (...args: string[]): Promise<void> =>
    runCommandOrThrow(`See \`launchctl print ${service}\`.`, "launchctl", ...args);
  const queryService = (): Promise<CommandResult> => runCommand("launchctl", "print", service);

  async function start(): Promise<void> {
    await ((await queryService()).success
      ? runLaunchctl("kickstart", service)
      : runLaunchctl("bootstrap", domain, file));
  }

  /** Unloads the job so that launchd cannot restart it, then polls, because `bootout` completes asynchronously. */
  async function stop(): Promise<void> {
    if ((await queryService()).success) await runLaunchctl("bootout", service);
    for (let poll = 0; poll < MAX_UNLOAD_POLLS && (await queryService()).success; poll++) await sleep(100);
  }

  return {
    name: "launchd",
    file,
    renderDefinition: renderPlist,
    parseCommand: parsePlistCommand,
    requireAvailable: async () => requireManager("launchd", await runCommand("launchctl", "print", domain)),
    register: () => runLaunchctl("enable", service),
    unregister: (removeFile) => stop().then(removeFile),
    start,
    stop,
    restart: () => stop().then(start),
    isRunning: async () => /^\s*state = running$/m.test((await queryService()).output),
    loadLingerHint: () => Promise.resolve(undefined),
  };
}

/** Renders the plist. launchd discards stdout by default, as required: the printed URL contains the token. */
export function renderPlist(argv: string[], path: string): string {
  const formatStringElement = (text: string): string => `<string>${escapeUTF8(text)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${formatStringElement(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(formatStringElement).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key><dict><key>PATH</key>${formatStringElement(path)}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
}

export function parsePlistCommand(plist: string): string[] {
  const arrayXml = plist.match(/<array>(.*?)<\/array>/s)?.[1] ?? "";
  return [...arrayXml.matchAll(/<string>([^<]*)</g)].map(([, text]) => decodeXML(text));
}
