import { statIfPresent } from "../fs/files.ts";

/** The shell prefixes its errors with this name, which distinguishes a failed start from a command that exits 127. */
const LAUNCHER_NAME = "istok-launcher";
/**
 * The launcher waits for `releaseCommand`, so nothing runs if the supervisor dies before the watchdog has the group ID.
 * Only a shared pipe preserves the order of stdout and stderr. `exec` replaces the shell and does not parse `argv`.
 */
const LAUNCHER = 'read istok_release || exit; exec 2>&1 <"$1"; shift; exec "$@"';

export interface LaunchOptions {
  argv: readonly string[];
  cwd: string;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  /** The file that the command reads as stdin. The default is /dev/null. */
  inputPath?: string;
}

/** Spawns the launcher in a new session. The command's stderr is merged into `stdout`. */
export function launchCommand(
  { argv, cwd, inputPath }: LaunchOptions,
  environment: Record<string, string>,
): Deno.ChildProcess {
  if (!argv[0]) throw new Error("the command is empty");
  if (!statIfPresent(cwd)?.isDirectory) throw new Error(`the directory ${cwd} does not exist`);
  // dash drops variables whose names are not identifiers; bash passes them on, and with -p reads no start-up file.
  const needsBash = Object.keys(environment).some((name) => /\W|^\d/.test(name)) && statIfPresent("/bin/bash");
  return new Deno.Command(needsBash ? "/bin/bash" : "/bin/sh", {
    args: [needsBash ? "-pc" : "-c", LAUNCHER, LAUNCHER_NAME, inputPath ?? "/dev/null", ...argv],
    cwd,
    env: environment,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
    detached: true,
  }).spawn();
}

/** Signals the launcher to execute the command. */
export async function releaseCommand(child: Deno.ChildProcess): Promise<void> {
  // The pipe breaks only if the launcher was killed, which its exit code reports.
  await new Blob(["\n"]).stream().pipeTo(child.stdin).catch(() => {});
}

/** Returns why the command could not start if `firstOutput` is a launcher error, otherwise undefined. */
export function parseLaunchFailure(firstOutput: string): string | undefined {
  if (!firstOutput.startsWith(`${LAUNCHER_NAME}: `)) return undefined;
  if (/permission denied|is a directory/i.test(firstOutput)) return "it is not an executable file";
  if (/not found|no such file/i.test(firstOutput)) return "it was not found, or the interpreter on its #! line was not";
  return firstOutput.split("\n")[0].split(": ").at(-1) || "the shell gave no reason";
}
