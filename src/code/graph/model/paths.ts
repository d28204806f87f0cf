// Paths in this module are relative to the checkout root, which is "".

export function getDirectory(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** A result outside the checkout starts with `..` and therefore matches no indexed file. */
export function joinPath(...parts: string[]): string {
  const segments: string[] = [];
  for (const segment of parts.join("/").split("/")) {
    if (segment === ".." && segments.length > 0 && segments.at(-1) !== "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments.join("/");
}

/** Lists the ancestor directories of `path`, closest first. */
export function listAncestorDirectories(path: string): string[] {
  const directories = [];
  while (path !== "") directories.push(path = getDirectory(path));
  return directories;
}

export function stripExtension(path: string): string {
  return path.replace(/\.\w+$/, "");
}

/** Returns 0 for the same file, 1 for the same directory, and 1 more for each directory level between the two. */
export function computePathDistance(left: string, right: string): number {
  if (left === right) return 0;
  let commonLength = 0;
  while (commonLength < left.length && left.charCodeAt(commonLength) === right.charCodeAt(commonLength)) commonLength++;
  return 1 + countSlashes(left, commonLength) + countSlashes(right, commonLength);
}

function countSlashes(path: string, from: number): number {
  let count = 0;
  for (let offset = from; (offset = path.indexOf("/", offset) + 1) > 0;) count++;
  return count;
}

export function sortByPathDistance(path: string, candidates: string[]): string[] {
  return candidates.map((candidate) => ({ candidate, distance: computePathDistance(path, candidate) }))
    .sort((left, right) => left.distance - right.distance).map(({ candidate }) => candidate);
}
