import { getSelfCommand } from "../../system/runtime.ts";

/** Starts Istok with `args` on `database`, in a process that outlives this one. Returns undefined if it cannot start. */
export function startBackgroundCommand(
  args: string[],
  database: string,
  [program, ...selfArgs]: string[] = getSelfCommand(),
): Deno.ChildProcess | undefined {
  try {
    const child = new Deno.Command(program, {
      args: [...selfArgs, ...args, "--database", database],
      ...{ cwd: "/", detached: true, stdin: "null", stdout: "null", stderr: "null" },
    }).spawn();
    child.unref();
    return child;
  } catch {
    // The caller's own work has succeeded, and a status command shows what remains.
    return undefined;
  }
}
