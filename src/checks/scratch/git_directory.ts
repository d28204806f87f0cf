import { joinPath } from "../../base/paths.ts";
import { listDirectory, lstatIfPresent, readTextIfPresent } from "../../system/fs/files.ts";
import { readHeadCommit } from "../../system/git/commits.ts";
import { runGit } from "../../system/git/run_git.ts";
import { ensureDirectory, type FileWriter } from "./file_writer.ts";

/** A git directory for suites that call git. It has no remote and no hook. */
export interface GitDirectory {
  head: string | null;
  /** The text of each file but the index, by path. */
  files: Map<string, string>;
}

const SUBDIRECTORIES = ["objects", "objects/info", "refs", "info"];

/**
 * Describes a repository that borrows the objects of the one at `sourceRoot` and copies its refs. HEAD is `commit`,
 * detached, or else the same as in `sourceRoot`.
 */
export async function loadGitDirectory(sourceRoot: string, commit?: string): Promise<GitDirectory> {
  const refFormat = "--format=%(HEAD)%(objectname) %(refname)";
  const [locations, refListing, head] = await Promise.all([
    runGit(sourceRoot, ["rev-parse", "--git-common-dir", "--show-object-format"]),
    runGit(sourceRoot, ["for-each-ref", refFormat, "refs/heads", "refs/tags", "refs/remotes"]),
    commit ?? readHeadCommit(sourceRoot),
  ]);
  const [commonPath, objectFormat] = locations.split("\n");
  const commonDirectory = joinPath(sourceRoot, commonPath);
  const branch = commit ? undefined : /^\*\w+ (.+)$/m.exec(refListing)?.[1];
  const files = {
    "HEAD": `${branch || !head ? `ref: ${branch ?? "refs/heads/main"}` : head}\n`,
    "config": `[core]\nrepositoryformatversion = ${
      objectFormat === "sha1" ? "0" : `1\n[extensions]\nobjectformat = ${objectFormat}`
    }\n[gc]\nauto = 0\n`,
    "packed-refs": refListing.replace(/^[* ]/gm, ""),
    "objects/info/alternates": `${commonDirectory}/objects\n`,
    "info/exclude": readTextIfPresent(`${commonDirectory}/info/exclude`),
    "shallow": readTextIfPresent(`${commonDirectory}/shallow`),
  };
  return { head, files: new Map(Object.entries(files).flatMap(([path, text]) => text ? [[path, text]] : [])) };
}

/** Makes `destinationRoot` that repository, and undoes whatever a command has done to it. */
export async function syncGitDirectory(
  writer: FileWriter,
  destinationRoot: string,
  { head, files }: GitDirectory,
): Promise<void> {
  const gitDirectory = `${destinationRoot}/.git`;
  const indexPath = `${gitDirectory}/index`;
  const missingFiles = new Map(files);
  for (const prefix of ["", ...SUBDIRECTORIES.map((path) => `${path}/`)]) {
    ensureDirectory(`${gitDirectory}/${prefix}`.slice(0, -1));
    for (const name of listDirectory(`${gitDirectory}/${prefix}`)) {
      const [path, location] = [prefix + name, `${gitDirectory}/${prefix}${name}`];
      if (SUBDIRECTORIES.includes(path) || (path === "index" && head && writer.isCurrent(indexPath, head))) continue;
      const isCurrent = files.has(path) && lstatIfPresent(location)?.isFile &&
        readTextIfPresent(location) === files.get(path);
      if (isCurrent) missingFiles.delete(path);
      else writer.remove(location);
    }
  }
  for (const [path, text] of missingFiles) Deno.writeTextFileSync(`${gitDirectory}/${path}`, text);
  if (!head || writer.isCurrent(indexPath, head)) return;
  await runGit(destinationRoot, ["-c", "core.splitIndex=false", "read-tree", head], { env: { GIT_DIR: gitDirectory } });
  writer.record(indexPath, head);
}
