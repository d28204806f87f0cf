/** Orders paths as a tree lists them: in each directory, the subdirectories come before the files. */
export function comparePaths(left: string, right: string): number {
  const toSortKey = (path: string): string =>
    path.replace(/([^/]*)(\/|$)/g, (_, name, slash) => `${slash ? 0 : 1}${name}\0`);
  return toSortKey(left) < toSortKey(right) ? -1 : 1;
}
