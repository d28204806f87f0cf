import { IstokError } from "../../base/errors.ts";
import { SECOND } from "../../base/time.ts";
import { truncateToLine } from "../../text/format.ts";
import { findProgram } from "../directories.ts";

/** The operating system's per-user service manager. Its actions throw on failure. */
export interface ServiceManager {
  name: "systemd" | "launchd";
  /** The path of the service definition file. */
  file: string;
  /** Returns the contents of `file` for the command `argv` and the PATH value `path`. */
  renderDefinition(argv: string[], path: string): string;
  /** Returns the argv in `definition`. */
  parseCommand(definition: string): string[];
  /** Throws if the service manager is unavailable in this session. */
  requireAvailable(): Promise<void>;
  /** Loads the current contents of `file` and enables the service at login. */
  register(): Promise<void>;
  /** Stops and disables the service, calling `removeFile` at the point that the manager requires. */
  unregister(removeFile: () => void): Promise<void>;
  start(): Promise<void>;
  stop(): Promise<void>;
  restart(): Promise<void>;
  isRunning(): Promise<boolean>;
  /** Returns a hint on keeping the service running after logout, or undefined if no action applies. */
  loadLingerHint(): Promise<string | undefined>;
}

export interface CommandResult {
  success: boolean;
  output: string;
}

const TIMEOUT_MS = 30 * SECOND;

export async function runCommand(program: string, ...args: string[]): Promise<CommandResult> {
  if (!findProgram(program)) return { success: false, output: `${program} is not on PATH` };
  const { success, stdout, stderr } = await new Deno.Command(program, { args, signal: AbortSignal.timeout(TIMEOUT_MS) })
    .output();
  return { success, output: new TextDecoder().decode(success ? stdout : stderr).trim() };
}

/** Runs `program` and throws on failure. `hint` names where the service manager logs the details. */
export async function runCommandOrThrow(hint: string, program: string, ...args: string[]): Promise<void> {
  const { success, output } = await runCommand(program, ...args);
  if (success) return;
  throw new IstokError(
    "invalid_transition",
    `\`${program} ${args.join(" ")}\` failed: ${truncateToLine(output, 400)}`,
    hint,
  );
}

export function requireManager(name: ServiceManager["name"], { success, output }: CommandResult): void {
  if (success) return;
  throw new IstokError(
    "invalid_transition",
    `There is no ${name} user service manager in this session: ${truncateToLine(output, 400)}`,
    "Repeat this in a full login session. In a container, under su or without one, run `istok ui --no-open` yourself.",
  );
}
