import { basename, dirname, isWithinDirectory } from "../../base/paths.ts";
import { readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";

/** Directories of dependencies and build output, which contain no package of the project itself. */
const DEPENDENCY_DIRECTORY = /^(?:\..*|node_modules|target|vendor|venv|testdata|__pycache__)$/;
const MAX_PACKAGE_DEPTH = 5;
const MANIFEST_NAME = /^(?:package\.json|deno\.jsonc?|go\.mod|Cargo\.toml)$/;

/** Yields the files below directory, to maxDepth levels of subdirectories. It follows no symlinks to directories. */
export function* walkFiles(directory: string, excludedName: RegExp, maxDepth = Infinity): Generator<string> {
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(directory)];
  } catch {
    return;
  }
  for (const { name, isDirectory } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
    if (!isDirectory) yield `${directory}/${name}`;
    else if (maxDepth > 0 && !excludedName.test(name)) {
      yield* walkFiles(`${directory}/${name}`, excludedName, maxDepth - 1);
    }
  }
}

/** Resolves the paths that runners print relative to a package. All returned paths are absolute. */
export class CheckoutFiles {
  #manifests?: string[];

  /** directory is the working directory of the command, inside checkout. */
  constructor(readonly checkout: string, readonly directory: string) {}

  /** Returns the path of every package manifest in the checkout that has one of names. */
  listManifests(...names: string[]): string[] {
    this.#manifests ??= [
      ...new Set([
        ...this.listAncestors().flatMap((directory) => [...walkFiles(directory, DEPENDENCY_DIRECTORY, 0)]),
        ...walkFiles(this.checkout, DEPENDENCY_DIRECTORY, MAX_PACKAGE_DEPTH).filter((path) =>
          MANIFEST_NAME.test(basename(path))
        ),
      ]),
    ];
    return this.#manifests.filter((path) => names.includes(basename(path)));
  }

  /** Returns start and its parent directories up to the checkout, innermost first. */
  listAncestors(start: string = this.directory): string[] {
    if (!isWithinDirectory(this.checkout, start)) return [];
    return start === this.checkout ? [start] : [start, ...this.listAncestors(dirname(start))];
  }

  /** Finds a path that is relative to a JavaScript package. packageLabel is its name or directory, or empty. */
  findPackageFile(relativePath: string, packageLabel: string): string | undefined {
    const path = relativePath.replace(/^\.\//, "");
    if (!packageLabel && statIfPresent(`${this.directory}/${path}`)) return resolvePath(this.directory, path);
    const manifests = this.listManifests("package.json", "deno.json", "deno.jsonc")
      .filter((manifest) => statIfPresent(`${dirname(manifest)}/${path}`));
    const isLabeled = (manifest: string): boolean =>
      dirname(manifest).endsWith(`/${packageLabel}`) ||
      /"name"\s*:\s*"([^"]*)"/.exec(readTextIfPresent(manifest) ?? "")?.[1] === packageLabel;
    const manifest = new Set(manifests.map(dirname)).size === 1 ? manifests[0] : manifests.find(isLabeled);
    return manifest && resolvePath(dirname(manifest), path);
  }
}

/** Resolves path against the absolute directory, and removes its `.` and `..` segments. */
export function resolvePath(directory: string, path: string): string {
  const segments: string[] = [];
  for (const segment of (path.startsWith("/") ? path : `${directory}/${path}`).split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return `/${segments.join("/")}`;
}
