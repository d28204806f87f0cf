import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { dirname, isWithinDirectory } from "../../base/paths.ts";
import { getPathErrorReason, PRIVATE_FILE_OPTIONS, resolveSymlinks, statIfPresent } from "./files.ts";
import { FileReplacement, writeAllSync } from "./write.ts";

/** Creates the parent directory of `path`, and returns its real path. Throws if that is within `internalPaths`. */
export function prepareOutput(path: string, internalPaths: string[]): string {
  const createError = (reason: string): IstokError => createOutputPathError(path, reason);
  if (path.endsWith("/") || statIfPresent(path)?.isDirectory) throw createError("it is a directory.");
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw createError(getErrorMessage(error));
  }
  const target = isSpecialFile(path) ? path : resolveSymlinks(path);
  if (internalPaths.some((internalPath) => isWithinDirectory(resolveSymlinks(internalPath), target))) {
    throw createError("Istok keeps its own data there.");
  }
  return target;
}

function createOutputPathError(path: string, reason: string): IstokError {
  return new IstokError(
    "invalid_argument",
    `Cannot write ${path}: ${reason}`,
    "Name another file, and repeat the command.",
  );
}

/** Runs `write`, and names `path` in any error, which would otherwise be reported as a database error. */
export function withWriteErrorContext<Result>(path: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    const reason = getPathErrorReason(error);
    if (reason) throw createOutputPathError(path, `${reason}.`);
    const hint = "Check the directory's permissions and free space, or name another file, and repeat the command.";
    throw new IstokError("storage_failed", `Cannot write ${path}: ${getErrorMessage(error)}`, hint, { file: path });
  }
}

/** Writes `chunks` to `path` atomically. A pipe or device is written directly. */
export function writeFileAtomic(
  path: string,
  chunks: Uint8Array[],
  options: { mode?: number } = PRIVATE_FILE_OPTIONS,
): void {
  withWriteErrorContext(path, () => {
    using replacement = isSpecialFile(path) ? undefined : new FileReplacement(path);
    using file = Deno.openSync(replacement?.tempPath ?? path, { append: true, create: true, ...options });
    for (const chunk of chunks) writeAllSync(file, chunk);
    // Sync before the rename, so that a crash cannot replace an existing file with an empty one.
    if (replacement && statIfPresent(path)) file.syncSync();
    replacement?.commit();
  });
}

function isSpecialFile(path: string): boolean {
  return /^\/dev\/(std|fd\/)/.test(path) || statIfPresent(path)?.isFile === false;
}
