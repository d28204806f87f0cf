import { mapConcurrently } from "../../base/concurrency.ts";
import { IstokError } from "../../base/errors.ts";
import { lstatIfPresent } from "../../system/fs/files.ts";
import { hasCommit } from "../../system/git/commits.ts";
import { exportFiles, readCommitTree, SUBMODULE_MODE } from "../../system/git/objects.ts";
import { hashContent } from "../../system/scan/files.ts";
import { readMap, writeMap } from "./file_writer.ts";
import { HASH_CONCURRENCY, type Tree, type TreeFile } from "./tree_sync.ts";

export interface CommitTreeOptions {
  /** An empty directory for the exported files. */
  exportDirectory: string;
  /** The file that caches the content hash of each blob. */
  hashCachePath: string;
  /** Whether the scratch checkout already has `file`, which then is not exported. */
  isCurrent(path: string, file: TreeFile): boolean;
}

/** Returns the files of `commit` in the repository at `root`, including those of its initialized submodules. */
export async function loadCommitTree(root: string, commit: string, options: CommitTreeOptions): Promise<Tree> {
  const cachedHashes = readMap<string>(options.hashCachePath);
  const hashes = new Map<string, string>();
  const tree = new Map<string, TreeFile>();
  const addRepository = async (prefix: string, commit: string): Promise<void> => {
    const directory = `${root}/${prefix}`;
    const entries = await readCommitTree(directory, commit);
    // Attributes decide what a checkout makes of a blob.
    const getCacheKey = (path: string): string =>
      `${entries.get(path)!.objectId} ${entries.get(".gitattributes")?.objectId.slice(0, 8)} ${prefix}${path}`;
    const addFile = (path: string, file: TreeFile): void => {
      tree.set(prefix + path, file);
      hashes.set(getCacheKey(path), file.hash);
    };
    const missingPaths: string[] = [];
    for (const [path, { mode, objectId }] of entries) {
      const hash = cachedHashes.get(getCacheKey(path));
      if (hash && options.isCurrent(prefix + path, { hash, mode })) addFile(path, { hash, mode });
      else if (mode !== SUBMODULE_MODE) missingPaths.push(path);
      else if (lstatIfPresent(`${directory}${path}/.git`)) {
        await requireSubmoduleCommit(directory + path, objectId);
        await addRepository(`${prefix}${path}/`, objectId);
      }
    }
    if (missingPaths.length === 0) return;
    const tempDirectory = Deno.makeTempDirSync({ dir: options.exportDirectory });
    const exported = await exportFiles(directory, commit, missingPaths, tempDirectory);
    await mapConcurrently(missingPaths, HASH_CONCURRENCY, async (path) => {
      const source = `${exported}/${path}`;
      const hash = (await hashContent(source, Deno.lstatSync(source)))!;
      addFile(path, { hash, mode: entries.get(path)!.mode, source });
    });
  };
  await addRepository("", commit);
  writeMap(options.hashCachePath, hashes);
  return tree;
}

async function requireSubmoduleCommit(directory: string, commit: string): Promise<void> {
  if (await hasCommit(directory, commit)) return;
  throw new IstokError(
    "git_failed",
    `The submodule ${directory} does not have the commit ${commit}.`,
    "Run `git fetch` in the submodule, then repeat the command.",
  );
}
