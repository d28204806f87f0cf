import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { basename, dirname } from "../../base/paths.ts";
import { listDirectory, lstatIfPresent, readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";

const RETRY_HINT = createHint`Name another path with ${citeCommand("knowledge export", { output: "PATH" })}.`;

/** Returns true if path is a directory, or does not exist and has no extension. */
export function isDirectoryTarget(path: string): boolean {
  return statIfPresent(path)?.isDirectory ?? !basename(path).includes(".");
}

/**
 * Writes files (path → text), overwriting only empty files and this project's previous exports. Removes other
 * previously exported pages in directory, because they may contain items that are now deleted or private.
 */
export function writeExport(projectId: string, files: Map<string, string>, directory?: string): void {
  const marker = `\n<!-- Exported by Istok from project ${projectId}. The next export replaces this file. -->\n`;
  const isPreviousExport = (path: string): boolean =>
    Boolean(lstatIfPresent(path)?.isFile && readTextIfPresent(path)?.replaceAll("\r\n", "\n").includes(marker));
  for (const path of files.keys()) {
    const existing = lstatIfPresent(path);
    if (!existing || (existing.isFile && existing.size === 0) || isPreviousExport(path)) continue;
    const message = `${path} exists and is not an earlier export of this project. Nothing was written.`;
    throw new IstokError("invalid_argument", message, RETRY_HINT, { path });
  }
  try {
    for (const [path, text] of files) {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeTextFileSync(path, text + marker);
    }
    for (const name of directory ? listDirectory(directory) : []) {
      const path = `${directory}/${name}`;
      if (/-[\da-f]{8}\.md$/.test(name) && !files.has(path) && isPreviousExport(path)) Deno.removeSync(path);
    }
  } catch (error) {
    throw new IstokError("invalid_argument", `Cannot write the export: ${getErrorMessage(error)}`, RETRY_HINT);
  }
}
