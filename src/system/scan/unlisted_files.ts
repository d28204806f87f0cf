import { MIB } from "../../base/limits.ts";
import { basename, dirname, isWithinDirectory, joinPath, toRelativePath } from "../../base/paths.ts";
import { listDirectory, lstatIfPresent, readTextIfPresent, statIfPresent } from "../fs/files.ts";
import { computeHash } from "../fs/hashing.ts";
import { tryResolveRealPath } from "../git/worktrees.ts";
import { type CacheDependency, DependencyTracker } from "./cache_dependencies.ts";
import { hashContent } from "./files.ts";
import { isNonUtf8Path } from "./non_utf8_paths.ts";
import { readFileStat } from "./stat_reader.ts";
import { classifyIgnoredDirectory, isDerivedFileName } from "./tool_directories.ts";

/** What the scans of a checkout and its enclosing repository leave out. All paths are absolute and real. */
export interface UnlistedSources {
  checkout: string;
  /** The enclosing repository's root, or the checkout. Its unignored files are in a scan. */
  scannedRoot: string;
  /** The outermost ignored paths. */
  ignored: string[];
  /** The symlinks in the scans. */
  symlinks: string[];
  /** The nested worktrees, which only a symlink makes an input. */
  omitted: string[];
  /** Istok's own files and directories. */
  ownPaths: string[];
}

export interface UnlistedFiles {
  /** Relative to the checkout, sorted. A directory of installed packages is one path with a trailing slash. */
  paths: string[];
  directories: CacheDependency[];
  /** False if MAX_UNLISTED_PATHS ended the walk. */
  isComplete: boolean;
}

const MAX_UNLISTED_PATHS = 200_000;
/** A larger file is identified by its stat signature. */
const MAX_HASHED_BYTES = 8 * MIB;
/** Files in which a package manager records what it has installed. */
const INSTALL_RECORD = /^(?:\.package-lock\.json|\.yarn-state\.yml|\.yarn-integrity|modules\.txt|pyvenv\.cfg)$/;
/** Virtual file systems, and a store whose paths are immutable. */
const UNWALKED_PATH = /^\/(?:proc|sys|dev(?!\/shm\/)|nix\/store)(?:\/|$)/;

/** Lists the ignored files outside dependency and build directories, and the targets of symlinks that no scan covers. */
export async function listUnlistedFiles(sources: UnlistedSources): Promise<UnlistedFiles> {
  const walker = new UnlistedWalker(sources);
  for (const path of sources.ignored) walker.visitPath(path);
  walker.visitLinkTargets();
  return {
    paths: Array.from(walker.paths, (path) => toRelativePath(sources.checkout, path)).sort(),
    directories: await walker.dependencyTracker.getDependencies(),
    isComplete: !walker.isFull,
  };
}

/** Hashes a path that `listUnlistedFiles` returned. A directory is hashed by the names of its packages. */
export function hashUnlistedContent(path: string, info: Deno.FileInfo): Promise<string | undefined> {
  if (info.isDirectory) return computeHash(listPackageNames(path).sort().join("/"));
  return info.size > MAX_HASHED_BYTES
    ? Promise.resolve(`stat:${readFileStat(path).statSignature}`)
    : hashContent(path, info);
}

function listPackageNames(directory: string): string[] {
  return listDirectory(directory).filter((name) => !name.startsWith(".") && name !== "__pycache__");
}

class UnlistedWalker {
  readonly paths = new Set<string>();
  readonly dependencyTracker = new DependencyTracker();
  readonly #visitedDirectories = new Set<string>();
  readonly #skippedDirectories: Set<string>;
  readonly #symlinks: string[];

  constructor(readonly sources: UnlistedSources) {
    this.#symlinks = [...sources.symlinks];
    this.#skippedDirectories = new Set(sources.omitted);
  }

  get isFull(): boolean {
    return this.paths.size + this.#visitedDirectories.size > MAX_UNLISTED_PATHS;
  }

  visitPath(path: string, type: Omit<Deno.DirEntry, "name"> | undefined = lstatIfPresent(path)): void {
    const { checkout, ownPaths } = this.sources;
    if (this.isFull || path === checkout || ownPaths.includes(path) || UNWALKED_PATH.test(path)) return;
    if (isNonUtf8Path(path)) return void this.paths.add(type?.isDirectory ? `${path}/` : path);
    if (type?.isDirectory) return this.#visitDirectory(path);
    if (!(type?.isFile || type?.isSymlink) || isDerivedFileName(basename(path))) return;
    this.paths.add(path);
    if (type.isSymlink) this.#symlinks.push(path);
  }

  /** Visiting a target can append further symlinks. */
  visitLinkTargets(): void {
    for (const symlink of this.#symlinks) {
      const target = tryResolveRealPath(symlink);
      if (!target || this.#isCovered(target)) continue;
      const isPackageLink = dirname(symlink).includes("/node_modules");
      if (isPackageLink && target.includes("/node_modules/")) continue;
      if (isPackageLink || !statIfPresent(target)?.isDirectory || !this.#visitToolDirectory(symlink)) {
        this.visitPath(target);
      }
    }
  }

  #isCovered(path: string): boolean {
    if (!isWithinDirectory(this.sources.scannedRoot, path)) return false;
    for (; path !== this.sources.scannedRoot; path = dirname(path)) {
      if (this.#skippedDirectories.has(path)) return false;
    }
    return true;
  }

  #visitDirectory(directory: string): void {
    if (this.#visitedDirectories.has(directory) || directory === this.sources.scannedRoot) return;
    this.#visitedDirectories.add(directory);
    const isWorktree = isWithinDirectory(this.sources.scannedRoot, directory) &&
      /\/worktrees\/[^/]+$/.test(readTextIfPresent(`${directory}/.git`) ?? "");
    if (isWorktree || this.#visitToolDirectory(directory)) return void this.#skippedDirectories.add(directory);
    for (const entry of this.dependencyTracker.readDirectory(joinPath(directory, "")) ?? []) {
      this.visitPath(joinPath(directory, entry.name), entry);
    }
  }

  /** Returns false if `directory` may hold sources or data. */
  #visitToolDirectory(directory: string): boolean {
    const { checkout, scannedRoot } = this.sources;
    const names = listDirectory(directory);
    const kind = classifyIgnoredDirectory(directory, names, [checkout, scannedRoot].includes(dirname(directory)));
    if (kind !== "dependencies") return kind === "derived";
    for (const name of names) if (INSTALL_RECORD.test(name)) this.paths.add(`${directory}/${name}`);
    const pythonDirectories = names.includes("lib")
      ? listDirectory(`${directory}/lib`).map((name) => `${directory}/lib/${name}/site-packages`)
      : [];
    const scopeDirectories = names.filter((name) => name.startsWith("@")).map((name) => `${directory}/${name}`);
    for (const packageDirectory of [directory, ...scopeDirectories, ...pythonDirectories]) {
      if (listPackageNames(packageDirectory).length === 0) continue;
      this.paths.add(`${packageDirectory}/`);
      if (basename(directory) !== "node_modules") continue;
      for (const { name, isSymlink } of Deno.readDirSync(packageDirectory)) {
        if (isSymlink) this.#symlinks.push(`${packageDirectory}/${name}`);
      }
    }
    return true;
  }
}
