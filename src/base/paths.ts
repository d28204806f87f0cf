/** Replaces node:path, whose import costs every command 8 ms. The functions take absolute, normalized paths. */

export function dirname(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

export function basename(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isWithinDirectory(directory: string, path: string): boolean {
  return path === directory || path.startsWith(directory === "/" ? directory : `${directory}/`);
}

/** Resolves `path` against the absolute directory `base`. `..` segments are left for the OS to resolve. */
export function joinPath(base: string, path: string): string {
  return path.startsWith("/") ? path : `${base === "/" ? "" : base}/${path}`;
}

/** Returns the absolute `path` relative to `directory`, with leading `../` segments if it is outside. */
export function toRelativePath(directory: string, path: string): string {
  return isWithinDirectory(directory, path)
    ? path.slice(joinPath(directory, "").length)
    : `../${toRelativePath(dirname(directory), path)}`;
}

/** Maps each directory prefix to the names of its files and subdirectories. */
export function groupByDirectory(paths: Iterable<string>): Map<string, Set<string>> {
  const directories = new Map([["", new Set<string>()]]);
  const addEntry = (path: string): void => {
    const prefix = path.slice(0, path.lastIndexOf("/") + 1);
    if (!directories.has(prefix)) {
      directories.set(prefix, new Set());
      addEntry(prefix.slice(0, -1));
    }
    directories.get(prefix)!.add(basename(path));
  };
  for (const path of paths) addEntry(path);
  return directories;
}
