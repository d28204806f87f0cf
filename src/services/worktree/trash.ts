/** A directory leaves its place by one rename, so that a crash leaves no partial checkout, and is deleted later. */
import type { DataPaths } from "../../base/data_paths.ts";
import { generateId } from "../../base/ids.ts";
import { listDirectory, lstatIfPresent, PRIVATE_DIRECTORY_OPTIONS } from "../../system/fs/files.ts";

/** The second attempt is for the read-only directories that tests and Go's module cache leave. */
const DELETION_SCRIPT = `PATH="/bin:/usr/bin:$PATH"
rm -rf "$@" || { find "$@" -type d -exec chmod u+rwx {} \\; ; rm -rf "$@"; }`;

/** Does nothing if `path` does not exist. */
export function moveToTrash(paths: DataPaths, path: string): void {
  if (!lstatIfPresent(path)) return;
  Deno.mkdirSync(paths.worktreeTrash, PRIVATE_DIRECTORY_OPTIONS);
  Deno.renameSync(path, `${paths.worktreeTrash}/${generateId()}`);
}

/**
 * Deletes the trash in a process of its own, which goes on if it takes longer than `maxWaitMs`. What cannot be deleted
 * is left for the next call.
 */
export async function deleteTrash(paths: DataPaths, maxWaitMs?: number): Promise<void> {
  const trashedPaths = listDirectory(paths.worktreeTrash).map((name) => `${paths.worktreeTrash}/${name}`);
  if (trashedPaths.length === 0) return;
  const deletion = new Deno.Command("/bin/sh", {
    args: ["-c", DELETION_SCRIPT, "istok-deletion", ...trashedPaths],
    ...{ cwd: "/", stdin: "null", stdout: "null", stderr: "null", detached: true },
  }).spawn();
  const timeout = Promise.withResolvers<void>();
  const timer = maxWaitMs === undefined ? undefined : setTimeout(timeout.resolve, maxWaitMs);
  await Promise.race([deletion.status, timeout.promise.then(() => deletion.unref())]);
  clearTimeout(timer);
}
