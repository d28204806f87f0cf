import { dirname, joinPath } from "../../base/paths.ts";
import { lstatIfPresent, statIfPresent } from "../fs/files.ts";
import { runGit, runGitBinary, splitNulRecords } from "./run_git.ts";
import { listTree, loadTempIndex, TEMP_INDEX_ARGS } from "./trees.ts";

export const SUBMODULE_MODE = 0o160000;

export interface TreeEntry {
  mode: number;
  objectId: string;
}

const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:([\da-f]{64})\n/;
const MAX_LFS_POINTER_BYTES = 1024;
const NEWLINE = 10;

/** Returns the files and submodules of `commit` under `directory`, by relative path: all, or at least `paths`. */
export async function readCommitTree(
  directory: string,
  commit: string,
  paths?: readonly string[],
): Promise<Map<string, TreeEntry>> {
  const tree = new Map<string, TreeEntry>();
  for (const record of splitNulRecords(await listTree(directory, commit, paths))) {
    const tabIndex = record.indexOf("\t");
    const objectId = record.slice(record.lastIndexOf(" ", tabIndex) + 1, tabIndex);
    tree.set(record.slice(tabIndex + 1), { mode: parseInt(record, 8), objectId });
  }
  return tree;
}

/** Returns the unfiltered content of each of `objectIds` that the repository has. */
export async function readBlobs(directory: string, objectIds: string[]): Promise<Map<string, Uint8Array<ArrayBuffer>>> {
  const blobs = new Map<string, Uint8Array<ArrayBuffer>>();
  if (objectIds.length === 0) return blobs;
  const output = await runGitBinary(directory, ["cat-file", "--batch"], { input: `${objectIds.join("\n")}\n` });
  for (let offset = 0; offset < output.length;) {
    const start = output.indexOf(NEWLINE, offset) + 1;
    const [objectId, , size] = new TextDecoder().decode(output.subarray(offset, start - 1)).split(" ");
    if (size) blobs.set(objectId, output.slice(start, start + Number(size)));
    offset = size ? start + Number(size) + 1 : start;
  }
  return blobs;
}

/** Returns git's ID for a blob of `content`. `idLength` selects the repository's hash function. */
export async function computeBlobId(content: Uint8Array, idLength: number): Promise<string> {
  const header = new TextEncoder().encode(`blob ${content.length}\0`);
  const object = new Uint8Array(header.length + content.length);
  object.set(header);
  object.set(content, header.length);
  return new Uint8Array(await crypto.subtle.digest(idLength === 40 ? "SHA-1" : "SHA-256", object)).toHex();
}

/**
 * Writes `paths` (relative to `directory`) of `commit` as a checkout would, with line ending conversion and smudge
 * filters. Returns the directory under the empty `tempDirectory` that holds them. Writes nothing to the repository.
 */
export async function exportFiles(
  directory: string,
  commit: string,
  paths: string[],
  tempDirectory: string,
): Promise<string> {
  const locations = await runGit(directory, ["rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-prefix"]);
  const [gitDirectory, commonDirectory, prefix] = locations.split("\n");
  const workTree = `${tempDirectory}/files`;
  Deno.mkdirSync(workTree);
  const env = {
    GIT_DIR: gitDirectory,
    GIT_WORK_TREE: workTree,
    GIT_INDEX_FILE: `${tempDirectory}/index`,
    // Git LFS would download missing objects into the repository.
    GIT_LFS_SKIP_SMUDGE: "1",
  };
  const fullPaths = paths.map((path) => prefix + path);
  await loadTempIndex(workTree, commit, fullPaths, { env });
  const input = fullPaths.map((path) => `${path}\0`).join("");
  await runGit(workTree, [...TEMP_INDEX_ARGS, "checkout-index", "-z", "--stdin"], { env, input });
  const lfsDirectory = `${joinPath(directory, commonDirectory)}/lfs/objects`;
  if (statIfPresent(lfsDirectory)) {
    for (const path of paths) replaceLfsPointer(`${workTree}/${prefix}${path}`, lfsDirectory);
  }
  return dirname(`${workTree}/${prefix}.`);
}

function replaceLfsPointer(path: string, lfsDirectory: string): void {
  const info = lstatIfPresent(path);
  if (!info?.isFile || info.size > MAX_LFS_POINTER_BYTES) return;
  const objectId = LFS_POINTER.exec(Deno.readTextFileSync(path))?.[1];
  const objectPath = objectId && `${lfsDirectory}/${objectId.slice(0, 2)}/${objectId.slice(2, 4)}/${objectId}`;
  if (!objectPath || !statIfPresent(objectPath)) return;
  Deno.copyFileSync(objectPath, path);
  Deno.chmodSync(path, info.mode!);
}
