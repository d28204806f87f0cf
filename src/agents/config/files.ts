import { getErrorMessage } from "../../base/errors.ts";
import { MIB } from "../../base/limits.ts";
import { dirname, joinPath } from "../../base/paths.ts";
import {
  lstatIfPresent,
  PRIVATE_DIRECTORY_OPTIONS,
  PRIVATE_FILE_OPTIONS,
  resolveSymlinks,
  statIfPresent,
} from "../../system/fs/files.ts";
import { withWriteErrorContext, writeFileAtomic } from "../../system/fs/output_file.ts";
import { type ConfigEditor, createConfigError } from "./config_editor.ts";
import { JsonEditor } from "./json_editor.ts";
import { TomlEditor } from "./toml_editor.ts";

const MAX_FILE_MIB = 256;

/** Returns an editor for the settings file `file`, which need not exist. */
export function openConfigEditor(file: string): ConfigEditor {
  return new (file.endsWith(".toml") ? TomlEditor : JsonEditor)(file, readConfigText(file));
}

function readConfigText(file: string): string | undefined {
  try {
    const { isFile, size } = Deno.statSync(file);
    if (!isFile || size > MAX_FILE_MIB * MIB) {
      throw new Error(`it is not a regular file of at most ${MAX_FILE_MIB} MiB`);
    }
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Deno.readFileSync(file));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw createConfigError(file, error instanceof TypeError ? "it is not UTF-8 text" : getErrorMessage(error));
  }
}

/** Throws if `file` is read-only. An atomic rename would otherwise replace it regardless of its mode. */
export function requireWritable(file: string): void {
  if (!((statIfPresent(file)?.mode ?? PRIVATE_FILE_OPTIONS.mode) & 0o200)) {
    throw createConfigError(file, "it is read-only");
  }
}

/** Replaces `file` atomically, preserving its mode and symlinks to it. Deletes it if `text` is undefined. */
export function saveText(file: string, text: string | undefined): void {
  const target = resolveSymlinkTarget(file);
  if (text === undefined) return withWriteErrorContext(file, () => Deno.removeSync(target));
  const previousStat = statIfPresent(target);
  const mode = (previousStat?.mode ?? PRIVATE_FILE_OPTIONS.mode) & 0o777;
  withWriteErrorContext(file, () => Deno.mkdirSync(dirname(target), PRIVATE_DIRECTORY_OPTIONS));
  writeFileAtomic(target, [new TextEncoder().encode(text)], { mode });
  // The umask may have cleared mode bits, and under sudo the new file is owned by root.
  Deno.chmodSync(target, mode);
  if (previousStat && Deno.uid() === 0) Deno.chownSync(target, previousStat.uid, previousStat.gid);
}

/** Resolves the symlinks in `file`, including a dangling symlink. */
function resolveSymlinkTarget(file: string): string {
  const path = resolveSymlinks(file);
  return lstatIfPresent(path)?.isSymlink
    ? resolveSymlinkTarget(joinPath(dirname(path), Deno.readLinkSync(path)))
    : path;
}
