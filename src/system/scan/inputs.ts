import { getHomeDirectory } from "../../base/data_paths.ts";
import { IstokError } from "../../base/errors.ts";
import { dirname, isWithinDirectory, joinPath, toRelativePath } from "../../base/paths.ts";
import { resolveSymlinks, statIfPresent } from "../fs/files.ts";
import { getScanCachePath, loadCacheRecord, saveCacheRecord } from "./cache.ts";
import { type CacheDependency, isDirectoryPath } from "./cache_dependencies.ts";
import { FileTable } from "./file_table.ts";
import { FILE_MODE, rehashChangedFiles } from "./files.ts";
import { Manifest, type ManifestDifference } from "./manifest.ts";
import { findEnclosingRepository, type Repository } from "./repository.ts";
import { getParentPrefix } from "./rules.ts";
import { type Scan, scanCheckoutRecord, type ScanRecord } from "./scan.ts";
import { readFileStat } from "./stat_reader.ts";
import { hashUnlistedContent, listUnlistedFiles } from "./unlisted_files.ts";

/** The files of one manifest, and the directories that were read to list them. */
export interface InputLayer {
  /** The real path that the manifest's paths are relative to. */
  root: string;
  table: FileTable;
  fingerprint: string;
  directories: readonly CacheDependency[];
}

/** Everything that a check in a checkout is assumed to read, at one time. Paths are relative to the checkout. */
export interface Inputs {
  scan: Scan;
  /** The scan of the repository that encloses the checkout, if the checkout is not its root. */
  enclosingScan: Scan | undefined;
  /** The files of scan, then the ignored files and symlink targets, then the files of enclosingScan. */
  layers: InputLayer[];
  /** False if there are too many ignored, linked or enclosing files to list. */
  isComplete: boolean;
  /** Changes when git stashes, resets, checks out or commits. */
  headSignature: string;
  /** The git operation that is in progress, such as a merge. */
  unfinishedOperation: { name: string; unmergedPaths: string[] } | undefined;
}

const OPERATIONS_BY_STATE_FILE = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** Scans `root` as `scanCheckout` does, and everything else that a check in it could read. */
export async function scanInputs(root: string, cacheDirectory: string, ownPaths: readonly string[]): Promise<Inputs> {
  const [scan, record] = await scanCheckoutRecord(root, cacheDirectory, ownPaths);
  const checkout = Deno.realPathSync(root);
  const repositories = listEnclosingRepositories(checkout);
  const enclosingRoot = repositories.at(-1)?.root ?? checkout;
  const [enclosingScan, enclosingRecord] = enclosingRoot === checkout
    ? []
    : await scanCheckoutRecord(enclosingRoot, cacheDirectory, ownPaths).catch((error): [] => {
      if (error instanceof IstokError && error.code === "limit_exceeded") return [];
      throw error;
    });
  const outerRoot = enclosingRecord ? enclosingRoot : checkout;
  const records: [string, ScanRecord][] = [[checkout, record]];
  if (enclosingRecord) records.push([outerRoot, enclosingRecord]);

  const collectPaths = (selectPaths: (record: ScanRecord) => string[]): string[] =>
    records.flatMap(([root, record]) =>
      selectPaths(record).map((path) => joinPath(root, path.replace(/\/$/, "")))
        .filter((path) => root === checkout || !isWithinDirectory(checkout, path))
    );
  const { paths, directories, isComplete } = await listUnlistedFiles({
    checkout,
    scannedRoot: outerRoot,
    ignored: collectPaths(({ metadata }) => metadata.ignored),
    symlinks: collectPaths(({ table }) => table.manifest.listPathsWithMode(FILE_MODE.link)),
    omitted: collectPaths(({ metadata }) => metadata.omitted.map(([directory]) => directory)),
    ownPaths: [cacheDirectory, ...ownPaths].map(resolveSymlinks),
  });
  const [scanLayer, ...enclosingLayers] = records.map(([root, { table, fingerprint, metadata }]) => (
    { root, table, fingerprint, directories: metadata.dependencies }
  ));
  const unlistedLayer = { root: checkout, directories, ...await hashUnlistedFiles(checkout, paths, cacheDirectory) };
  return {
    scan,
    enclosingScan,
    layers: [scanLayer, unlistedLayer, ...enclosingLayers],
    isComplete: isComplete && outerRoot === enclosingRoot,
    headSignature: repositories.flatMap(({ gitDirectory }) =>
      ["logs/HEAD", "ORIG_HEAD"].map((name) => readFileStat(`${gitDirectory}/${name}`).statSignature)
    ).join(),
    unfinishedOperation: findUnfinishedOperation(repositories.at(0), record.metadata.unmerged),
  };
}

/**
 * Returns the repositories that contain `directory`, innermost first. A linked worktree is independent of what encloses
 * it, and a repository of dotfiles in the home directory is no part of a project.
 */
function listEnclosingRepositories(directory: string): Repository[] {
  const repository = findEnclosingRepository(directory);
  const home = getHomeDirectory();
  if (!repository || repository.root === "/" || (home && repository.root === resolveSymlinks(home))) return [];
  const isLinked = repository.gitDirectory !== repository.commonDirectory;
  return [repository, ...isLinked ? [] : listEnclosingRepositories(dirname(repository.root))];
}

function findUnfinishedOperation(
  repository: Repository | undefined,
  unmergedPaths: string[],
): Inputs["unfinishedOperation"] {
  const name = repository &&
    Object.entries(OPERATIONS_BY_STATE_FILE).find(([file]) => statIfPresent(`${repository.gitDirectory}/${file}`))?.[1];
  return name || unmergedPaths.length > 0 ? { name: name ?? "merge", unmergedPaths } : undefined;
}

async function hashUnlistedFiles(
  checkout: string,
  paths: string[],
  cacheDirectory: string,
): Promise<Pick<InputLayer, "table" | "fingerprint">> {
  const cachePath = await getScanCachePath(checkout, cacheDirectory, "unlisted");
  const previous = await loadCacheRecord(cachePath);
  const files = paths.map((path) => ({ path, tracked: false }));
  const listed = (previous?.table ?? FileTable.fromRecords([])).withFiles(files);
  const { table, cost } = await rehashChangedFiles(checkout, listed, hashUnlistedContent);
  const fingerprint = table === previous?.table ? previous.fingerprint : await table.manifest.computeFingerprint();
  await saveCacheRecord(cachePath, checkout, { table, fingerprint, metadata: null }, cost);
  return { table, fingerprint };
}

/** Returns the differences from `manifests`, one for each layer, to `inputs`. A missing manifest counts as empty. */
export function diffInputs(manifests: readonly (Manifest | undefined)[], inputs: Inputs): ManifestDifference[] {
  return inputs.layers.flatMap((layer, index) =>
    (manifests[index] ?? new Manifest()).diff(layer.table.manifest).flatMap((difference) =>
      toCheckoutPaths(inputs, layer, difference.path).map((path) => ({ ...difference, path }))
    )
  );
}

export function listManifests({ layers }: Inputs): Manifest[] {
  return layers.map(({ table }) => table.manifest);
}

export function hasEqualContent(inputs: Inputs, other: Inputs): boolean {
  return diffInputs(listManifests(inputs), other).length === 0;
}

/** Returns the manifest entry of `path`, or undefined if it is no input. */
export function getInputEntry(inputs: Inputs, path: string): string | undefined {
  const [scanLayer, unlistedLayer, enclosingLayer] = inputs.layers;
  return scanLayer.table.manifest.get(path) ?? unlistedLayer.table.manifest.get(path) ??
    enclosingLayer?.table.manifest.get(toEnclosingPath(inputs, path));
}

/** Returns how git treats `path`, or undefined if it is no input. The target of a symlink counts as ignored. */
export function getGitStatus(inputs: Inputs, path: string): "tracked" | "untracked" | "ignored" | undefined {
  if (inputs.layers[1].table.manifest.get(path)) return "ignored";
  const file = inputs.scan.files.get(path) ?? inputs.enclosingScan?.files.get(toEnclosingPath(inputs, path));
  return file && (file.tracked ? "tracked" : "untracked");
}

/** Returns the files that were written between `before` and `after`, and have the same content in both. */
export function listTouchedFiles(before: Inputs, after: Inputs): string[] {
  return after.layers.flatMap((layer, index) =>
    (before.layers[index]?.table.listTouchedPaths(layer.table) ?? []).filter((path) => !isDirectoryPath(path))
      .flatMap((path) => toCheckoutPaths(after, layer, path))
  );
}

/**
 * Returns the directories in which an entry may have been created and removed between `before` and `after`: those that
 * were modified, although their entry names are the same and none of `writtenFiles` is in them. The root is "./".
 */
export function listTouchedDirectories(before: Inputs, after: Inputs, writtenFiles: string[]): string[] {
  const explainedDirectories = new Set(writtenFiles.map(getParentPrefix));
  const hasHeadMoved = before.headSignature !== after.headSignature;
  const touched = after.layers.flatMap(({ directories }, index) => {
    if (directories === before.layers[index]?.directories) return [];
    const previousByPath = new Map(before.layers[index]?.directories.map((directory) => [directory[0], directory]));
    return directories.flatMap(([path, statSignature, names]) => {
      const previous = previousByPath.get(path);
      if (!isDirectoryPath(path) || !previous || previous[1] === statSignature) return [];
      const directory = toRelativePath(after.layers[0].root, path);
      const isExplained = previous[2] !== names || explainedDirectories.has(directory);
      return isExplained && !hasHeadMoved ? [] : [directory || "./"];
    });
  });
  return [...new Set(touched)];
}

/** Returns `path` of `layer` relative to the checkout, or nothing if the first layer has it too. */
function toCheckoutPaths({ layers: [{ root: checkout }] }: Inputs, layer: InputLayer, path: string): string[] {
  if (layer.root === checkout) return [path];
  const absolutePath = joinPath(layer.root, path);
  return isWithinDirectory(checkout, absolutePath) ? [] : [toRelativePath(checkout, absolutePath)];
}

function toEnclosingPath({ layers: [{ root: checkout }, , { root }] }: Inputs, path: string): string {
  let directory = checkout;
  for (; path.startsWith("../"); path = path.slice("../".length)) directory = dirname(directory);
  return toRelativePath(root, joinPath(directory, path));
}
