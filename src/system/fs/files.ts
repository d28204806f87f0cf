import { basename, dirname, joinPath } from "../../base/paths.ts";

export const PRIVATE_DIRECTORY_OPTIONS = { recursive: true, mode: 0o700 } as const;
export const PRIVATE_FILE_OPTIONS = { mode: 0o600 } as const;

/** Stats `path`, following symlinks. Returns undefined if it is missing or inaccessible. */
export function statIfPresent(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** Stats `path` without following a final symlink. Returns undefined if it is missing or inaccessible. */
export function lstatIfPresent(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

export function readTextIfPresent(path: string): string | undefined {
  try {
    return new TextDecoder().decode(Deno.readFileSync(path));
  } catch {
    return undefined;
  }
}

/** Resolves the symlinks in the longest existing prefix of the absolute `path`. */
export function resolveSymlinks(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return path.startsWith("/") ? joinPath(resolveSymlinks(dirname(path)), basename(path)) : path;
  }
}

/** Returns the entry names in `directory`, or an empty array if it is missing or unreadable. */
export function listDirectory(directory: string): string[] {
  try {
    return Array.from(Deno.readDirSync(directory), ({ name }) => name);
  } catch {
    return [];
  }
}

/** Removes a file or directory recursively, ignoring errors. Use only where a failure just wastes disk space. */
export function removeIfPresent(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch {
    // The path is already removed, or remains for a later attempt.
  }
}

/** Returns the OS error text if `error` was caused by an invalid path, otherwise undefined. */
export function getPathErrorReason(error: unknown): string | undefined {
  const pathErrorPattern =
    /(?:not|is) a directory|file exists|file name too long|too many levels of symbolic links|no such file/i;
  return pathErrorPattern.exec(String(error))?.[0].toLowerCase();
}

/** Creates an empty file with mode 0600, and its parent directories, unless `path` exists. */
export function ensurePrivateFile(path: string): void {
  if (statIfPresent(path)) return;
  Deno.mkdirSync(dirname(path), PRIVATE_DIRECTORY_OPTIONS);
  Deno.openSync(path, { create: true, append: true, ...PRIVATE_FILE_OPTIONS }).close();
}
