import { joinPath } from "../base/paths.ts";
import { getHomeDirectory } from "../base/data_paths.ts";
import { UsageError } from "../base/errors.ts";
import { statIfPresent } from "../system/fs/files.ts";

export function requireHomeDirectory(): string {
  const directory = getHomeDirectory();
  if (!directory) {
    throw new UsageError("Cannot find your settings: HOME is not set.", "Set HOME, then repeat the command.");
  }
  return directory;
}

/** Returns the value of the environment variable `variable` as an absolute path, or undefined if it is unset. */
export function getEnvPath(variable: string): string | undefined {
  const path = Deno.env.get(variable);
  return path ? joinPath(path.startsWith("/") ? "/" : Deno.cwd(), path) : undefined;
}

export function getConfigHome(): string {
  return getEnvPath("XDG_CONFIG_HOME") ?? `${requireHomeDirectory()}/.config`;
}

/** Resolves `program` to an executable file, searching the directories in `path`. */
export function findProgram(program: string, path: string = Deno.env.get("PATH") ?? ""): string | undefined {
  const candidates = program.includes("/")
    ? [program]
    : path.split(":").map((directory) => `${directory || "."}/${program}`);
  return candidates.find((candidate) => {
    const info = statIfPresent(candidate);
    return info?.isFile && info.mode! & 0o111;
  });
}
