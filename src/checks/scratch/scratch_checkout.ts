import { mapConcurrently } from "../../base/concurrency.ts";
import { type DataPaths, getHomeDirectory } from "../../base/data_paths.ts";
import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { basename, dirname, isWithinDirectory } from "../../base/paths.ts";
import type { Replacements } from "../../system/content/change.ts";
import { lstatIfPresent, PRIVATE_DIRECTORY_OPTIONS, resolveSymlinks, statIfPresent } from "../../system/fs/files.ts";
import { computeHash } from "../../system/fs/hashing.ts";
import { NO_REPOSITORY } from "../../system/git/errors.ts";
import { runGit, tryRunGit } from "../../system/git/run_git.ts";
import { findWorktree, getAncestorDirectories } from "../../system/git/worktrees.ts";
import { FILE_MODE, getFileMode, hashContent } from "../../system/scan/files.ts";
import { isUnreadable, type Scan, scanCheckout } from "../../system/scan/scan.ts";
import { readFileStat } from "../../system/scan/stat_reader.ts";
import type { CommandSpec } from "../command.ts";
import { loadCommitTree } from "./commit_tree.ts";
import { mirrorDependencies } from "./dependencies.ts";
import { DirectoryCache } from "./directory_cache.ts";
import { findLinkedVirtualenvs, redirectEnvironment } from "./environment.ts";
import { isPathBearingFile } from "./file_kinds.ts";
import { ensureDirectory, FileWriter } from "./file_writer.ts";
import { type GitDirectory, loadGitDirectory, syncGitDirectory } from "./git_directory.ts";
import { LeakDetector } from "./leaks.ts";
import { acquireSlot, type Slot } from "./pool.ts";
import { Redirection } from "./redirection.ts";
import { removeTree } from "./removal.ts";
import { RuntimeHooks } from "./runtime_hooks.ts";
import {
  createStaleScanError,
  formatContentId,
  HASH_CONCURRENCY,
  type Tree,
  type TreeFile,
  TreeSync,
} from "./tree_sync.ts";

export interface ScanSyncOptions {
  /** Files that differ from the scan, by path relative to the checkout. Null removes the file. */
  replacements?: Replacements;
  /** The files whose build outputs are left out. The default is the keys of `replacements`. */
  changedPaths?: readonly string[];
  /** Epoch milliseconds before which the change did not exist. The default is the oldest mtime of `changedPaths`. */
  changedSince?: number;
}

/** Locks a scratch checkout of the repository that contains `checkout`, a real path. Declare it with `await using`. */
export async function acquireScratchCheckout(
  paths: DataPaths,
  checkout: string,
  signal?: AbortSignal,
): Promise<ScratchCheckout> {
  const repositoryRoot = await findRepositoryRoot(checkout);
  const sourceRoot = repositoryRoot ?? checkout;
  const worktree = findWorktree(sourceRoot);
  const mainRoot = worktree?.root === sourceRoot ? worktree.main ?? worktree.commonDirectory : sourceRoot;
  return await withStorageErrors(paths.scratch, async () => {
    const slot = await acquireSlot(resolveSymlinks(paths.scratch), mainRoot, signal);
    try {
      return new ScratchCheckout(paths, slot, { checkout, sourceRoot, mainRoot, isRepository: !!repositoryRoot });
    } catch (error) {
      slot[Symbol.dispose]();
      throw error;
    }
  });
}

interface Origin {
  checkout: string;
  /** The directory that is mirrored: the root of the repository, which may be above `checkout`. */
  sourceRoot: string;
  mainRoot: string;
  isRepository: boolean;
}

/** A copy of a checkout in the data directory, in which commands can run on a tree that is not the user's. */
export class ScratchCheckout implements AsyncDisposable {
  /** The directory that corresponds to the checkout. */
  readonly root: string;
  /** The top of the repository. It is above `root` if the checkout is a subdirectory. */
  readonly treeRoot: string;
  /** The checkout's path in the repository: empty, or with a trailing slash. */
  readonly #prefix: string;
  readonly #redirection: Redirection;
  readonly #writer: FileWriter;
  readonly #hooks: RuntimeHooks;
  readonly #mirroredDirectories = new Set<string>();
  readonly #installedCopies = new Set<string>();
  readonly #directoryCache = new DirectoryCache();
  /** By the commit that HEAD is detached at. */
  readonly #gitDirectories = new Map<string | undefined, GitDirectory>();
  readonly #checkoutTrees = new WeakMap<Scan, Tree>();
  /** The paths that were written so recently that a command's edit could leave their stat signatures unchanged. */
  #racyPaths = new Set<string>();
  /** The arguments and result of the last `syncToScan`, which a verification repeats. */
  #lastVariant?: { checkoutTree: Tree; replacements: Replacements; tree: Tree };
  #tree: Tree = new Map();
  #leakDetector?: LeakDetector;

  constructor(readonly paths: DataPaths, readonly slot: Slot, readonly origin: Origin) {
    const { checkout, sourceRoot, mainRoot } = origin;
    // Some suites depend on the name of their directory.
    this.treeRoot = `${slot.directory}/tree/${basename(mainRoot)}`;
    this.root = this.treeRoot + checkout.slice(sourceRoot.length);
    this.#prefix = `${checkout}/`.slice(sourceRoot.length + 1);
    Deno.mkdirSync(dirname(this.treeRoot), PRIVATE_DIRECTORY_OPTIONS);
    this.#redirection = new Redirection(slot.directory);
    this.#redirection.add(sourceRoot, this.treeRoot);
    this.#writer = new FileWriter(`${slot.directory}/files.json`, this.#redirection);
    this.#hooks = new RuntimeHooks(slot.directory);
  }

  /** The ignored files that the last sync left out, because they may have been built from a changed file. */
  get omittedOutputs(): string[] {
    return this.#leakDetector?.omittedOutputs ?? [];
  }

  /** Makes this hold the files of `scan`, a scan of the checkout. Throws `evidence_stale` if it is out of date. */
  syncToScan(scan: Scan, { replacements = new Map(), ...options }: ScanSyncOptions = {}): Promise<void> {
    return withStorageErrors(this.slot.directory, async () => {
      const checkoutTree = this.#checkoutTrees.get(scan) ?? await this.#loadCheckoutTree(scan);
      this.#checkoutTrees.set(scan, checkoutTree);
      const tree = await this.#applyReplacements(checkoutTree, replacements);
      const changedPaths = (options.changedPaths ?? [...replacements.keys()]).map((path) => this.#prefix + path);
      const detector = new LeakDetector(this.origin.sourceRoot, checkoutTree, changedPaths, options.changedSince);
      this.#writer.revalidateRecords(this.treeRoot);
      await this.#syncTree(tree, detector);
    });
  }

  /** Makes this hold the files of `commit`, and leaves out the build outputs of packages that differ in the checkout. */
  syncToCommit(commit: string): Promise<void> {
    return withStorageErrors(this.slot.directory, async () => {
      const { sourceRoot } = this.origin;
      const args = ["rev-parse", "--verify", "--end-of-options", `${commit}^{commit}`];
      const [commitId, checkoutTree] = await Promise.all([
        runGit(sourceRoot, args).then((output) => output.trim()),
        this.#loadCheckoutTree(),
      ]);
      const exportDirectory = `${this.slot.directory}/export`;
      removeTree(exportDirectory);
      Deno.mkdirSync(exportDirectory);
      this.#writer.revalidateRecords(this.treeRoot);
      const tree = await loadCommitTree(sourceRoot, commitId, {
        exportDirectory,
        hashCachePath: `${this.slot.directory}/blobs.json`,
        isCurrent: (path, file) => this.#writer.hasRecord(`${this.treeRoot}/${path}`, formatContentId(file)),
      });
      const changedPaths = [...new Set([...tree.keys(), ...checkoutTree.keys()])]
        .filter((path) => tree.get(path)?.hash !== checkoutTree.get(path)?.hash);
      await this.#syncTree(tree, new LeakDetector(sourceRoot, checkoutTree, changedPaths, 0), commitId);
      removeTree(exportDirectory);
    });
  }

  /** Returns `spec` with every path that leads to the checkout replaced. Run it with `root` as its checkout. */
  redirectCommand(spec: CommandSpec): CommandSpec {
    const redirection = this.#redirection;
    for (const virtualenv of findLinkedVirtualenvs(spec, this.origin.sourceRoot)) {
      if (redirection.findTarget(virtualenv)) continue;
      const destination = `${this.slot.directory}/environment${virtualenv.replaceAll("/", "-").slice(-100)}`;
      this.#mirrorDependencies(virtualenv, destination);
    }
    const env = redirectEnvironment(spec, redirection, this.treeRoot, this.root);
    const isShellScript = (index: number): boolean =>
      spec.shell || (/(?:^|\/)(?:ba|da|z)?sh$/.test(spec.argv[0]) && /^-\w*c$/.test(spec.argv[index - 1]));
    return {
      ...spec,
      argv: spec.argv.map((arg, index) =>
        isShellScript(index) ? redirection.redirectShellScript(arg) : redirection.redirectText(arg)
      ),
      env: { ...env, ...this.#hooks.install(redirection, { ...Deno.env.toObject(), ...env }) },
    };
  }

  /** Describes how the commands since the last sync may have used the checkout's version of the changed files. */
  findLeaks(): string[] {
    const isRebuilt = (path: string): boolean => this.#writer.isModified(`${this.treeRoot}/${path}`);
    return this.#leakDetector?.describeLeaks(this.#hooks.readExternalModules(), this.#installedCopies, isRebuilt) ?? [];
  }

  /** Returns the changed files that Node or Python has loaded from the checkout itself since the last sync. */
  listLoadedCheckoutFiles(): string[] {
    const changedPaths = new Set(this.#leakDetector?.changedPaths.map((path) => `${this.origin.sourceRoot}/${path}`));
    return [...this.#hooks.readExternalModules()].filter((path) => changedPaths.has(path));
  }

  /** Returns the files of the last sync that a command has changed or removed, by path relative to `root`. */
  async listModifiedPaths(): Promise<string[]> {
    this.#writer.revalidateRecords(this.treeRoot);
    const modifiedPaths: string[] = [];
    for (const [path, file] of this.#tree) {
      const destination = `${this.treeRoot}/${path}`;
      const isRecorded = this.#writer.hasRecord(destination, formatContentId(file));
      // The content of a link or a path-bearing file may have been redirected.
      const isTrusted = isRecorded &&
        (!this.#racyPaths.has(path) || file.mode === FILE_MODE.link || isPathBearingFile(destination));
      if (isTrusted || !path.startsWith(this.#prefix) || await hasContent(destination, file)) continue;
      modifiedPaths.push(path.slice(this.#prefix.length));
    }
    return modifiedPaths.sort();
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#writer.saveRecords();
    return Promise.resolve(this.slot[Symbol.dispose]());
  }

  async #applyReplacements(checkoutTree: Tree, replacements: Replacements): Promise<Tree> {
    if (replacements.size === 0) return checkoutTree;
    const last = this.#lastVariant;
    if (last?.checkoutTree === checkoutTree && last.replacements === replacements) return last.tree;
    const tree = new Map(checkoutTree);
    for (const [path, file] of replacements) {
      if (!file) tree.delete(this.#prefix + path);
      else {
        const hash = await computeHash(file.content.slice());
        tree.set(this.#prefix + path, { hash, mode: file.mode, source: file.content });
      }
    }
    this.#lastVariant = { checkoutTree, replacements, tree };
    return tree;
  }

  /** Returns the unignored files of the repository, with those of the checkout taken from `scan`. */
  async #loadCheckoutTree(scan?: Scan): Promise<Tree> {
    const tree = new Map<string, TreeFile>();
    if (this.#prefix || !scan) {
      const { scanCache, internalPaths } = this.paths;
      for (const [path, file] of (await scanCheckout(this.origin.sourceRoot, scanCache, internalPaths)).files) {
        if (!isUnreadable(file) && !(scan && path.startsWith(this.#prefix))) tree.set(path, file);
      }
    }
    for (const [path, file] of scan?.files ?? []) if (!isUnreadable(file)) tree.set(this.#prefix + path, file);
    return tree;
  }

  async #syncTree(tree: Tree, leakDetector: LeakDetector, commit?: string): Promise<void> {
    const { sourceRoot, isRepository } = this.origin;
    const writer = this.#writer;
    this.#leakDetector = leakDetector;
    this.#hooks.reset();
    ensureDirectory(this.treeRoot);
    if (isRepository) {
      const gitDirectory = this.#gitDirectories.get(commit) ?? await loadGitDirectory(sourceRoot, commit);
      this.#gitDirectories.set(commit, gitDirectory);
      await syncGitDirectory(writer, this.treeRoot, gitDirectory);
    }
    this.#mirrorInheritedModules();
    const treeSync = new TreeSync({
      writer,
      directoryCache: this.#directoryCache,
      sourceRoot,
      destinationRoot: this.treeRoot,
      tree,
      checkoutTree: leakDetector.checkoutTree,
      excludedPaths: new Set(this.paths.internalPaths.map(resolveSymlinks)),
      mirrorDependencies: (source, destination) => this.#mirrorDependencies(source, destination),
      shouldCopy: (path, info) => leakDetector.admitIgnoredFile(path, info),
    });
    const listCopiedPaths = (): string[] => treeSync.writtenPaths.filter((path) => !tree.get(path)!.source);
    try {
      treeSync.syncDirectory();
      await mapConcurrently(listCopiedPaths(), HASH_CONCURRENCY, async (path) => {
        const source = `${sourceRoot}/${path}`;
        if (!await hasContent(source, tree.get(path)!)) throw createStaleScanError(source);
      });
    } catch (error) {
      // Their records could name content that they do not have.
      for (const path of listCopiedPaths()) writer.dropRecord(`${this.treeRoot}/${path}`);
      throw error;
    }
    const recentPaths = [...this.#racyPaths, ...treeSync.writtenPaths];
    this.#racyPaths = new Set(recentPaths.filter((path) => readFileStat(`${this.treeRoot}/${path}`).isRacy));
    this.#tree = tree;
  }

  /** Node also resolves modules in the ancestors of a checkout, on which a worktree inside another checkout relies. */
  #mirrorInheritedModules(): void {
    const { sourceRoot } = this.origin;
    const destination = `${dirname(this.treeRoot)}/node_modules`;
    const inherited = getAncestorDirectories(dirname(sourceRoot)).map((directory) => `${directory}/node_modules`)
      .find((path) => statIfPresent(path) && !isWithinDirectory(dirname(path), this.slot.directory));
    if (inherited) this.#mirrorDependencies(inherited, destination);
    else removeTree(destination);
  }

  /** Mirrors each directory once for as long as the lock is held, since that reads all of its entries. */
  #mirrorDependencies(source: string, destination: string): void {
    if (this.#mirroredDirectories.has(destination) && statIfPresent(destination)) return;
    const realSource = resolveSymlinks(source);
    for (const path of [source, realSource]) {
      if (!this.#redirection.findTarget(path)) this.#redirection.add(path, destination);
    }
    mirrorDependencies(this.#writer, realSource, destination, (path, name) => {
      if (this.#leakDetector?.isCopyOfChangedFile(path, name)) this.#installedCopies.add(path);
    });
    this.#mirroredDirectories.add(destination);
  }
}

async function hasContent(path: string, { hash, mode }: TreeFile): Promise<boolean> {
  const info = lstatIfPresent(path);
  return !!info && getFileMode(info) === mode && await hashContent(path, info).catch(() => undefined) === hash;
}

/** Returns undefined if `checkout` is in no repository, or only in one that ignores it or that holds the home directory. */
async function findRepositoryRoot(checkout: string): Promise<string | undefined> {
  const root = (await tryRunGit(checkout, ["rev-parse", "--show-toplevel"], NO_REPOSITORY))?.slice(0, -1);
  if (!root || root === checkout) return root;
  if (isWithinDirectory(root, resolveSymlinks(getHomeDirectory() ?? "/"))) return undefined;
  return await runGit(checkout, ["check-ignore", "."], { maxExitCode: 1 }) ? undefined : root;
}

async function withStorageErrors<Result>(directory: string, callback: () => Promise<Result>): Promise<Result> {
  try {
    return await callback();
  } catch (error) {
    if (error instanceof IstokError || !/\(os error \d+\)/.test(getErrorMessage(error))) throw error;
    throw new IstokError(
      "storage_failed",
      `Cannot prepare a scratch checkout in ${directory}: ${getErrorMessage(error)}.`,
      createHint`Check the disk's free space, run ${citeCommand("gc")}, then repeat the command.`,
    );
  }
}
