import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { statIfPresent } from "../../src/system/fs/files.ts";
import { FileReplacement } from "../../src/system/fs/write.ts";
import { ROOT, runCommand } from "./project.ts";

/** Lists the files under `directory` recursively, as sorted relative paths. Returns [] if it does not exist. */
export function listFiles(directory: string): string[] {
  if (!statIfPresent(directory)) return [];
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((path) => Deno.statSync(join(directory, path)).isFile)
    .sort();
}

/** Lists the non-test TypeScript files in the top-level `directory`, relative to the repository root. */
export function listSourceFiles(directory: string): string[] {
  return listFiles(join(ROOT, directory)).filter((path) => /(?<!_test)\.tsx?$/.test(path)).map((path) =>
    join(directory, path)
  );
}

export function removePath(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

export function copyFile(source: string | URL, target: string): void {
  Deno.mkdirSync(dirname(target), { recursive: true });
  Deno.copyFileSync(source, target);
}

/** Replaces `path` atomically: `write` creates a temporary file in the same directory, which is then renamed. */
export async function replaceFile(path: string, write: (tempPath: string) => void | Promise<unknown>): Promise<void> {
  Deno.mkdirSync(dirname(path), { recursive: true });
  using replacement = new FileReplacement(resolve(path));
  await write(replacement.tempPath);
  replacement.commit();
}

/** Packs `directory`, under its base name, into the gzipped tar file `archive`, then deletes `directory`. */
export async function packArchive(directory: string, archive: string): Promise<void> {
  // COPYFILE_DISABLE prevents macOS tar from adding an AppleDouble file for each file.
  const options = { cwd: dirname(directory), env: { COPYFILE_DISABLE: "1" } };
  await replaceFile(archive, (tempPath) => runCommand("tar", ["-czf", tempPath, basename(directory)], options));
  removePath(directory);
}

export function computeSha256(...parts: (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}
