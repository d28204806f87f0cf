import { IstokError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { groupByDirectory, isWithinDirectory } from "../../base/paths.ts";
import { listDirectory, lstatIfPresent, resolveSymlinks, statIfPresent } from "../../system/fs/files.ts";
import { FILE_MODE } from "../../system/scan/scan.ts";
import { copyFileIfChanged } from "./dependencies.ts";
import type { DirectoryCache } from "./directory_cache.ts";
import { isCacheDirectory, isDependencyDirectory } from "./file_kinds.ts";
import { ensureDirectory, type FileWriter } from "./file_writer.ts";

/** A file that a scratch checkout must have. */
export interface TreeFile {
  readonly hash: string;
  readonly mode: number;
  /** The content, or the path of a temporary file that is moved into place. By default, the checkout's file at the same path. */
  readonly source?: string | Uint8Array;
}

/** By path relative to the repository root. */
export type Tree = ReadonlyMap<string, TreeFile>;

export interface TreeSyncOptions {
  /** Its records must have been revalidated since the last command. */
  writer: FileWriter;
  directoryCache: DirectoryCache;
  sourceRoot: string;
  destinationRoot: string;
  tree: Tree;
  /** The checkout's unignored files. Its other entries are mirrored. */
  checkoutTree: Tree;
  /** Absolute paths that are never mirrored. */
  excludedPaths: ReadonlySet<string>;
  mirrorDependencies(source: string, destination: string): void;
  /** Decides whether the ignored file `path`, which is not a dependency, is copied. */
  shouldCopy(path: string, info: Deno.FileInfo): boolean;
}

/** A digest runs on another thread, so awaiting one at a time would mostly wait for that. */
export const HASH_CONCURRENCY = 16;
const MAX_IGNORED_FILES = 50_000;

const directoriesByTree = new WeakMap<Tree, Map<string, Set<string>>>();

export function formatContentId({ mode, hash }: TreeFile): string {
  return `${mode} ${hash}`;
}

/** Makes a directory hold `tree`, the checkout's ignored files, its own caches, and nothing else. */
export class TreeSync {
  /** The paths of `tree` that had to be written. */
  readonly writtenPaths: string[] = [];
  readonly #treeDirectories: Map<string, Set<string>>;
  readonly #checkoutDirectories: Map<string, Set<string>>;
  /** Rounded up, so that a written file is newer than every output of an earlier command. */
  readonly #mtime = new Date(Date.now() + 1);
  #remainingBytes: number = LIMITS.keptBytes;
  #remainingFileCount = MAX_IGNORED_FILES;

  constructor(readonly options: TreeSyncOptions) {
    this.#treeDirectories = getDirectories(options.tree);
    this.#checkoutDirectories = getDirectories(options.checkoutTree);
  }

  /** `prefix` is empty or ends with a slash. Returns false if the directory is left empty. */
  syncDirectory(prefix: string = ""): boolean {
    const { writer, directoryCache, sourceRoot, destinationRoot, tree } = this.options;
    const directory = `${destinationRoot}/${prefix}`;
    const hasExisted = ensureDirectory(directory.slice(0, -1));
    const names = new Set(this.#treeDirectories.get(prefix));
    let hasWrittenFile = false;
    for (const name of names) {
      const file = tree.get(prefix + name);
      if (!file) this.syncDirectory(`${prefix}${name}/`);
      else if (!hasExisted || !writer.hasRecord(directory + name, formatContentId(file))) {
        this.#writeFile(prefix + name, file);
        hasWrittenFile = true;
      }
    }
    const unignoredNames = this.#checkoutDirectories.get(prefix);
    for (const name of directoryCache.listNames(`${sourceRoot}/${prefix}`)) {
      if (names.has(name) || unignoredNames?.has(name) || name === ".git") continue;
      if (this.#mirrorIgnoredEntry(prefix + name)) names.add(name);
    }
    for (const name of directoryCache.listNames(directory)) {
      if (names.has(name) || (name === ".git" && !prefix)) continue;
      // Python validates bytecode by size and whole seconds, which a quick revert can leave equal.
      const isStaleBytecode = hasWrittenFile && name === "__pycache__";
      const isCache = lstatIfPresent(directory + name)?.isDirectory && isCacheDirectory(directory + name);
      if (isStaleBytecode || !isCache) writer.remove(directory + name);
    }
    return names.size > 0;
  }

  #writeFile(path: string, file: TreeFile): void {
    const { writer, sourceRoot, destinationRoot } = this.options;
    const destination = `${destinationRoot}/${path}`;
    const contentId = formatContentId(file);
    const { source = `${sourceRoot}/${path}`, mode } = file;
    this.writtenPaths.push(path);
    if (typeof source === "string" && !lstatIfPresent(source)) throw createStaleScanError(source);
    if (mode !== FILE_MODE.link) writer.writeFile(destination, source, mode, this.#mtime, contentId, !!file.source);
    else {
      const linkTarget = typeof source === "string" ? Deno.readLinkSync(source) : new TextDecoder().decode(source);
      writer.writeLink(destination, linkTarget, `${sourceRoot}/${path}`);
      writer.record(destination, contentId);
    }
  }

  /** Returns whether the scratch checkout has the entry. */
  #mirrorIgnoredEntry(path: string): boolean {
    const { writer, sourceRoot, destinationRoot, excludedPaths } = this.options;
    const [source, destination] = [`${sourceRoot}/${path}`, `${destinationRoot}/${path}`];
    const info = lstatIfPresent(source);
    if (!info || excludedPaths.has(source)) return false;
    const isDirectory = info.isDirectory || (info.isSymlink && statIfPresent(source)?.isDirectory);
    if (isDirectory && isCacheDirectory(source)) return false;
    const isLinkWithinCheckout = info.isSymlink && isWithinDirectory(sourceRoot, resolveSymlinks(source));
    if (isDirectory && !isLinkWithinCheckout && isDependencyDirectory(source)) {
      this.options.mirrorDependencies(source, destination);
      return true;
    }
    if (this.#remainingFileCount-- <= 0) return false;
    if (info.isDirectory) {
      // A nested repository or worktree is not part of this checkout.
      if (lstatIfPresent(`${source}/.git`)) return false;
      return this.syncDirectory(`${path}/`) || listDirectory(source).length === 0;
    }
    if (info.isSymlink) {
      writer.writeLink(destination, Deno.readLinkSync(source), source);
      return true;
    }
    // With its incremental state present, tsc would not rebuild the outputs that were left out.
    if (!info.isFile || path.endsWith(".tsbuildinfo") || !this.options.shouldCopy(path, info)) return false;
    if (info.size > this.#remainingBytes) return false;
    this.#remainingBytes -= info.size;
    copyFileIfChanged(writer, source, destination, info);
    return true;
  }
}

export function createStaleScanError(path: string): IstokError {
  return new IstokError(
    "evidence_stale",
    `${path} changed while it was being copied to a scratch checkout.`,
    "Repeat the command once the files have stopped changing.",
  );
}

function getDirectories(tree: Tree): Map<string, Set<string>> {
  return directoriesByTree.getOrInsertComputed(tree, () => groupByDirectory(tree.keys()));
}
