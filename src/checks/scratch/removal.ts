import { listDirectory, lstatIfPresent } from "../../system/fs/files.ts";

/** Removes `path` if it exists, including the read-only directories that tests and Go's module cache leave. */
export function removeTree(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    makeDirectoriesWritable(path);
    Deno.removeSync(path, { recursive: true });
  }
}

function makeDirectoriesWritable(path: string): void {
  if (!lstatIfPresent(path)?.isDirectory) return;
  Deno.chmodSync(path, 0o700);
  for (const name of listDirectory(path)) makeDirectoriesWritable(`${path}/${name}`);
}
