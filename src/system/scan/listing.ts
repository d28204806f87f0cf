import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { joinPath } from "../../base/paths.ts";
import { type CacheDependency, DependencyTracker } from "./cache_dependencies.ts";
import type { ListedFile } from "./file_table.ts";
import { isNonUtf8Path } from "./non_utf8_paths.ts";
import { findEnclosingRepository, loadGitRules, readRepository, type Repository } from "./repository.ts";
import { getParentPrefix, type ListingRules, loadRulesWithoutGit } from "./rules.ts";

export type Omission = [directory: string, reason: "worktree" | "unreadable"];

export interface Listing {
  /** Sorted by path. */
  files: ListedFile[];
  omitted: Omission[];
  /** The outermost ignored paths. Those of directories end with a slash. */
  ignored: string[];
  /** The paths with unresolved merge conflicts. */
  unmerged: string[];
  dependencies: readonly CacheDependency[];
  /** False if git was unavailable for a repository. */
  isCacheable: boolean;
}

export interface WalkOptions {
  fileLimit?: number;
  /** Called before each directory is traversed. If it returns true, nothing under `directory` is listed. */
  shouldSkip?(directory: string): boolean;
  /** Called with the tracked paths of the outermost repository, before any directory is traversed. */
  onTrackedPaths?(paths: ReadonlySet<string>): void;
}

/** Istok names the entries of its directories by ID or hash. Any other entry there belongs to the project. */
const OWN_NAME = /^[\da-f-]{32}/;

/** One repository, or one tree without git, within the checkout. */
interface RepositoryScope {
  /** The path relative to the checkout root, with a trailing slash. */
  prefix: string;
  rules: ListingRules;
  trackedDirectories: Set<string>;
  /** False inside a repository that the checkout itself does not track. */
  tracked: boolean;
}

/**
 * Lists the tracked and unignored files in `root`. It walks the directories itself and queries git only for tracked and
 * ignored paths, so it records every directory in which a new file could appear and never follows a symlink.
 */
export async function listCheckout(
  root: string,
  excludedPaths: ReadonlySet<string>,
  options: WalkOptions = {},
): Promise<Listing> {
  const walker = new DirectoryWalker(root, excludedPaths, options);
  await walker.walkRepository("", findEnclosingRepository(root, walker.dependencyTracker), true);
  return {
    files: walker.files.sort(compareByPath),
    omitted: walker.omitted,
    ignored: walker.ignored,
    unmerged: walker.unmerged,
    dependencies: await walker.dependencyTracker.getDependencies(),
    isCacheable: walker.isCacheable,
  };
}

export function compareByPath(a: ListedFile, b: ListedFile): number {
  return a.path < b.path ? -1 : 1;
}

export function assertFileCountWithinLimit(
  root: string,
  fileCount: number,
  limit: number = LIMITS.checkoutFiles,
): void {
  if (fileCount <= limit) return;
  throw new IstokError(
    "limit_exceeded",
    `${root} has more than ${limit} files that are not ignored.`,
    createHint`Add generated directories to .gitignore, or register a smaller directory with ${
      citeCommand("init", { path: "PATH" })
    }.`,
    { limit },
  );
}

class DirectoryWalker {
  readonly files: Listing["files"] = [];
  readonly omitted: Omission[] = [];
  readonly ignored: string[] = [];
  readonly unmerged: string[] = [];
  readonly dependencyTracker = new DependencyTracker();
  isCacheable = true;

  constructor(readonly root: string, readonly excludedPaths: ReadonlySet<string>, readonly options: WalkOptions) {}

  async walkRepository(prefix: string, repository: Repository | undefined, tracked: boolean): Promise<void> {
    const rules = await this.#loadRules(this.#toAbsolutePath(prefix), repository);
    const scope = { prefix, rules, trackedDirectories: collectAncestorDirectories(rules.tracked), tracked };
    if (prefix === "") this.options.onTrackedPaths?.(rules.tracked);
    for (const path of rules.unmerged) this.unmerged.push(prefix + path);
    // Each iteration queries git once for all untracked paths that it found.
    for (let directories = [""]; directories.length > 0;) {
      const untracked: string[] = [];
      for (const directory of directories) await this.#visitDirectory(scope, directory, untracked);
      const ignored = untracked.length > 0 ? await rules.findIgnoredPaths(untracked) : new Set();
      directories = [];
      for (const path of untracked) {
        if (ignored.has(path)) this.ignored.push(prefix + path);
        else if (path.endsWith("/")) directories.push(path);
        else this.#addFile(prefix + path, false);
      }
    }
  }

  async #loadRules(directory: string, repository: Repository | undefined): Promise<ListingRules> {
    const rules = repository && await loadGitRules(directory, repository, this.dependencyTracker);
    if (repository && !rules) this.isCacheable = false;
    if (!rules) return await loadRulesWithoutGit(directory);
    // A project in a directory that an outer repository ignores would otherwise have no files.
    const isIgnoredByParent = repository.root !== directory && rules.tracked.size === 0 &&
      (await rules.findIgnoredPaths([""])).size;
    return isIgnoredByParent ? await loadRulesWithoutGit(directory) : rules;
  }

  /** Adds the tracked files under `directory`, and appends untracked paths to `untracked`. */
  async #visitDirectory(scope: RepositoryScope, directory: string, untracked: string[]): Promise<void> {
    const { prefix, rules, trackedDirectories } = scope;
    if (this.options.shouldSkip?.(prefix + directory)) return;
    const location = this.#toAbsolutePath(prefix + directory);
    const entries = this.dependencyTracker.readDirectory(joinPath(this.root, prefix + directory));
    if (!entries && isNonUtf8Path(directory)) {
      return this.#addFile(prefix + directory, scope.tracked && trackedDirectories.has(directory));
    }
    if (!entries) return void this.omitted.push([prefix + directory, "unreadable"]);
    if (directory && !trackedDirectories.has(directory) && entries.some(({ name }) => name === ".git")) {
      const nested = readRepository(location, this.dependencyTracker);
      const isSubmodule = rules.tracked.has(directory.slice(0, -1));
      if (nested && !isSubmodule && nested.gitDirectory !== nested.commonDirectory) {
        return void this.omitted.push([prefix + directory, "worktree"]);
      }
      if (nested) return await this.walkRepository(prefix + directory, nested, scope.tracked && isSubmodule);
    }
    const isOwnDirectory = this.excludedPaths.has((prefix + directory).slice(0, -1));
    for (const { name, isDirectory, isFile, isSymlink } of entries) {
      const path = directory + name;
      if (name === ".git" || (isOwnDirectory && OWN_NAME.test(name))) continue;
      if (!isDirectory && this.excludedPaths.size > 0 && this.excludedPaths.has(prefix + path)) continue;
      if (name === ".gitignore") this.dependencyTracker.trackPaths(joinPath(location, name));
      if (isDirectory) {
        if (trackedDirectories.has(`${path}/`) || rules.tracked.has(path)) {
          await this.#visitDirectory(scope, `${path}/`, untracked);
        } else untracked.push(`${path}/`);
      } else if (isFile || isSymlink) {
        if (rules.tracked.has(path)) this.#addFile(prefix + path, scope.tracked);
        else untracked.push(path);
      }
    }
  }

  #addFile(path: string, tracked: boolean): void {
    assertFileCountWithinLimit(this.root, this.files.push({ path, tracked }), this.options.fileLimit);
  }

  #toAbsolutePath(directory: string): string {
    return directory ? joinPath(this.root, directory.slice(0, -1)) : this.root;
  }
}

function collectAncestorDirectories(paths: Iterable<string>): Set<string> {
  const directories = new Set([""]);
  for (const path of paths) {
    for (let directory = getParentPrefix(path); !directories.has(directory); directory = getParentPrefix(directory)) {
      directories.add(directory);
    }
  }
  return directories;
}
