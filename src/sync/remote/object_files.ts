import { listDirectory, statIfPresent } from "../../system/fs/files.ts";

export interface ObjectFile {
  path: string;
  size: number;
  modifiedAt: number;
}

/** Returns the packs and loose objects of the bare `repository`, including those that git is still writing. */
export function listObjectFiles(repository: string): ObjectFile[] {
  const listFiles = (path: string): ObjectFile[] => {
    const stat = statIfPresent(path);
    if (stat?.isDirectory) return listDirectory(path).flatMap((name) => listFiles(`${path}/${name}`));
    return stat ? [{ path, size: stat.size, modifiedAt: Number(stat.mtime) }] : [];
  };
  return listFiles(`${repository}/objects`);
}
