import { dirname, join } from "node:path";

export const ROOT = dirname(dirname(import.meta.dirname!));
export const DIST = join(ROOT, "dist");
export const EXECUTABLE = join(DIST, "istok");

/** Runs `program`, by default in the repository root, and returns its stdout. On failure, throws with its stderr. */
export async function runCommand(program: string, args: string[], options: Deno.CommandOptions = {}): Promise<string> {
  const output = await new Deno.Command(program, { args, cwd: ROOT, ...options }).output();
  const decoder = new TextDecoder();
  if (output.success) return decoder.decode(output.stdout);
  const reason = options.stderr === "inherit" ? "" : `:\n${decoder.decode(output.stderr)}`;
  throw new Error(`${[program, ...args].join(" ")} failed${reason}`);
}

/** Runs the current Deno executable, which need not be on PATH. */
export function runDeno(args: string[], options?: Deno.CommandOptions): Promise<string> {
  return runCommand(Deno.execPath(), args, options);
}
