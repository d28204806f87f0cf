import { dirname } from "../../base/paths.ts";
import type { ContentStore, FileVersion } from "../../system/content/store.ts";
import { lstatIfPresent } from "../../system/fs/files.ts";
import { computeHash, hashFile } from "../../system/fs/hashing.ts";
import { hashFiles, type HashFilesOptions } from "../../system/git/trees.ts";
import { FILE_MODE } from "../../system/scan/files.ts";

export interface VersionSource extends Pick<HashFilesOptions, "gitDirectory" | "commit" | "shouldWrite" | "env"> {
  store: ContentStore;
  /** The worktree that supplies the content that `store` lacks, if its file still has that content. */
  root: string;
}

/** Returns git's entry for each of `versions` whose content is available, by path from the top of the repository. */
export async function hashVersions(
  versions: ReadonlyMap<string, FileVersion>,
  { store, root, ...options }: VersionSource,
): Promise<Map<string, string>> {
  if (versions.size === 0) return new Map();
  using temp = store.createTempDirectory();
  const workTree = `${temp.path}/files`;
  const paths: string[] = [];
  for (const [path, { hash, mode }] of versions) {
    const content = store.read(hash);
    if (!content && await hashWorkingFile(`${root}/${path}`) !== hash) continue;
    const destination = `${workTree}/${path}`;
    Deno.mkdirSync(dirname(destination), { recursive: true });
    if (mode === FILE_MODE.link) {
      Deno.symlinkSync(content ? new TextDecoder().decode(content) : Deno.readLinkSync(`${root}/${path}`), destination);
    } else {
      if (content) Deno.writeFileSync(destination, content);
      else Deno.copyFileSync(`${root}/${path}`, destination);
      Deno.chmodSync(destination, mode & 0o777);
    }
    paths.push(path);
  }
  return await hashFiles(paths, { ...options, workTree, indexPath: `${temp.path}/index` });
}

/** Returns the hash that a scan would give `path`, or null if it is neither a file nor a symlink. */
export async function hashWorkingFile(path: string): Promise<string | null> {
  const info = lstatIfPresent(path);
  if (info?.isSymlink) return await computeHash(Deno.readLinkSync(path));
  return info?.isFile ? await hashFile(path, info.size) : null;
}
