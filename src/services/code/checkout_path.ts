import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { isWithinDirectory, joinPath } from "../../base/paths.ts";
import { lstatIfPresent, resolveSymlinks } from "../../system/fs/files.ts";

/** Resolves `requestedPath` against `directory`, or against `checkout` if it exists only there. */
export async function resolvePathInCheckout(
  directory: string,
  checkout: string,
  requestedPath: string,
): Promise<string> {
  const { basename, dirname, relative, resolve } = await import("node:path");
  // The last segment is not resolved, so that the result names a symbolic link and not its target.
  const candidates = [directory, checkout].map((base) => resolve(base, requestedPath))
    .map((path) =>
      resolveSymlinks(path) === checkout ? checkout : joinPath(resolveSymlinks(dirname(path)), basename(path))
    )
    .filter((path) => isWithinDirectory(checkout, path));
  if (candidates.length > 0) return relative(checkout, candidates.find(lstatIfPresent) ?? candidates[0]);
  throw new UsageError(
    `${requestedPath} is outside the checkout ${checkout}.`,
    createHint`Name a path in it, or another checkout with ${citeArgument("dir")}.`,
  );
}
