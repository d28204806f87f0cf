import { joinPath } from "../../base/paths.ts";
import { findPartitionPoint } from "../../base/binary_search.ts";
import { type CacheDependency, isDirectoryPath } from "./cache_dependencies.ts";
import { assertFileCountWithinLimit, compareByPath, listCheckout, type Listing } from "./listing.ts";
import { getParentPrefix } from "./rules.ts";

/**
 * Updates `previous` by walking only the directories that are new, or lead to a `changed` path or to a file
 * that was added to or removed from git's index. Returns undefined if
 * the ignore rules changed too, since they affect every directory.
 */
export async function updateListing(
  root: string,
  excludedPaths: ReadonlySet<string>,
  previous: Listing,
  changed: string[],
): Promise<Listing | undefined> {
  const indexPaths = previous.dependencies.map(([path]) => path).filter((path) => path.endsWith("/index"));
  // With nested repositories or conflicts, the files do not show which entries the index had.
  const changedIndex = indexPaths.length === 1 && previous.unmerged.length === 0 && changed.includes(indexPaths[0])
    ? indexPaths[0]
    : undefined;
  if (!changed.every((path) => isDirectoryPath(path) || path === changedIndex)) return undefined;
  const previousContents = new Map(previous.dependencies.map((dependency) => [dependency[0], dependency[2]]));
  const affected = new Set<string>();
  const addAffected = (directory: string): void => {
    for (; directory && !affected.has(directory); directory = getParentPrefix(directory)) affected.add(directory);
  };
  changed.filter(isDirectoryPath).forEach(addAffected);

  const reusedDirectories = new Set<string>();
  let canReuse = true;
  const walked = await listCheckout(root, excludedPaths, {
    onTrackedPaths(paths): void {
      if (!changedIndex) return;
      // Other rules apply to a directory without tracked files if its repository ignores it.
      canReuse = paths.size > 0 && previous.files.some(({ tracked }) => tracked);
      for (const path of listRetrackedPaths(previous.files, paths)) addAffected(joinPath(root, `${path}/`));
    },
    shouldSkip(directory): boolean {
      const location = joinPath(root, directory);
      if (!canReuse || !previousContents.has(location) || affected.has(location)) return false;
      reusedDirectories.add(directory);
      return true;
    },
  });
  const isExpected = ([path, , content]: CacheDependency): boolean =>
    isDirectoryPath(path) || previousContents.get(path) === content || path === changedIndex;
  if (!walked.isCacheable || !walked.dependencies.every(isExpected)) return undefined;

  const isReused = (directory: string): boolean =>
    reusedDirectories.has(directory) || (directory !== "" && isReused(getParentPrefix(directory)));
  const rootLength = joinPath(root, "").length;
  const revisitedPaths = new Set(walked.dependencies.map(([path]) => path));
  const isStillValid = ([path]: CacheDependency): boolean =>
    isDirectoryPath(path) ? isReused(path.slice(rootLength)) : !revisitedPaths.has(path);
  const files = [...reusedDirectories].sort().flatMap((directory) => getFilesUnder(directory, previous.files)).concat(
    walked.files,
  );
  assertFileCountWithinLimit(root, files.length);
  return {
    files: files.sort(compareByPath),
    omitted: walked.omitted.concat(previous.omitted.filter(([directory]) => isReused(directory))),
    ignored: walked.ignored.concat(previous.ignored.filter((path) => isReused(getParentPrefix(path)))),
    unmerged: [
      ...new Set([...previous.unmerged.filter((path) => isReused(getParentPrefix(path))), ...walked.unmerged]),
    ],
    isCacheable: true,
    dependencies: walked.dependencies.concat(previous.dependencies.filter(isStillValid)),
  };
}

/** Returns the paths for which the flag in `files` disagrees with `trackedPaths`, or that `files` lacks. */
function listRetrackedPaths(files: Listing["files"], trackedPaths: ReadonlySet<string>): string[] {
  const paths = files.filter(({ path, tracked }) => tracked !== trackedPaths.has(path)).map(({ path }) => path);
  if (files.filter(({ path }) => trackedPaths.has(path)).length === trackedPaths.size) return paths;
  return [...paths, ...trackedPaths.difference(new Set(files.map(({ path }) => path)))];
}

function getFilesUnder(directory: string, files: Listing["files"]): Listing["files"] {
  return files.slice(
    findPartitionPoint(files, ({ path }) => path < directory),
    findPartitionPoint(files, ({ path }) => path < directory || path.startsWith(directory)),
  );
}
