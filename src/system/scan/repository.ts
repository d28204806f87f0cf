import { dirname, joinPath } from "../../base/paths.ts";
import { readTextIfPresent, statIfPresent } from "../fs/files.ts";
import { NO_REPOSITORY } from "../git/errors.ts";
import { runGit, splitNulRecords, tryRunGit } from "../git/run_git.ts";
import type { DependencyTracker } from "./cache_dependencies.ts";
import type { ListingRules } from "./rules.ts";

export interface Repository {
  root: string;
  gitDirectory: string;
  /** Differs from `gitDirectory` in a linked worktree. */
  commonDirectory: string;
}

/** Returns the repository whose working tree is at `root`, or undefined if there is none. */
export function readRepository(root: string, dependencies?: DependencyTracker): Repository | undefined {
  const marker = joinPath(root, ".git");
  let gitDirectory = marker;
  const info = statIfPresent(marker);
  if (!info?.isDirectory) {
    dependencies?.trackPaths(marker);
    const pointer = info?.isFile && readTextIfPresent(marker)?.match(/^gitdir: (.+?)\r?\n?$/s);
    if (!pointer) return undefined;
    gitDirectory = joinPath(root, pointer[1]);
  }
  dependencies?.trackPaths(`${gitDirectory}/HEAD`);
  if (!statIfPresent(`${gitDirectory}/HEAD`)) return undefined;
  const common = readTextIfPresent(`${gitDirectory}/commondir`)?.trimEnd();
  return { root, gitDirectory, commonDirectory: common ? joinPath(gitDirectory, common) : gitDirectory };
}

/** Returns the closest repository at or above `directory`. */
export function findEnclosingRepository(directory: string, dependencies?: DependencyTracker): Repository | undefined {
  dependencies?.trackPaths(joinPath(directory, ".gitignore"));
  return readRepository(directory, dependencies) ??
    (directory === "/" ? undefined : findEnclosingRepository(dirname(directory), dependencies));
}

/** Returns the values of the environment variables that select git's configuration files. */
export function getGitConfigKey(): string[] {
  return ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].map((name) => Deno.env.get(name) ?? "");
}

async function trackGitConfig({ root, commonDirectory }: Repository, dependencies: DependencyTracker): Promise<void> {
  const [home, configHome, ...namedFiles] = getGitConfigKey();
  const userDirectory = `${configHome || `${home}/.config`}/git`;
  dependencies.trackPaths(`${commonDirectory}/config`, `${commonDirectory}/info/exclude`, `${home}/.gitconfig`);
  dependencies.trackPaths(`${userDirectory}/config`, `${userDirectory}/ignore`, ...namedFiles.filter(Boolean));
  const settings = await tryRunGit(root, ["config", "--list", "--show-origin", "-z"], NO_REPOSITORY);
  for (const record of splitNulRecords(settings ?? "")) {
    const path = record.match(/^(?:file:|core\.excludesfile\n)(.+)/s)?.[1];
    if (path) dependencies.trackPaths(joinPath(root, path.replace(/^~(?=\/)/, () => home)));
  }
}

/** Returns git's rules for `directory`, or undefined if git is not installed or does not find the repository. */
export async function loadGitRules(
  directory: string,
  repository: Repository,
  dependencies: DependencyTracker,
): Promise<ListingRules | undefined> {
  dependencies.trackPaths(`${repository.gitDirectory}/index`);
  const [tracked, unmerged = ""] = await Promise.all([
    tryRunGit(directory, ["ls-files", "-z"], NO_REPOSITORY),
    tryRunGit(directory, ["ls-files", "-z", "--unmerged"], NO_REPOSITORY),
    trackGitConfig(repository, dependencies),
  ]);
  if (tracked === undefined) return undefined;
  return {
    tracked: new Set(splitNulRecords(tracked)),
    unmerged: [...new Set(splitNulRecords(unmerged).map((record) => record.slice(record.indexOf("\t") + 1)))],
    async findIgnoredPaths(paths: string[]): Promise<Set<string>> {
      // "./" keeps a leading colon from being read as pathspec magic. With a final slash, `dir/*` would match `dir/`.
      const pathsByPathspec = new Map(paths.map((path) => [`./${path}`.replace(/\/$/, ""), path]));
      const input = [...pathsByPathspec.keys(), ""].join("\0");
      const output = await runGit(directory, ["check-ignore", "--no-index", "--stdin", "-z"], {
        input,
        maxExitCode: 1,
      });
      return new Set(splitNulRecords(output).map((path) => pathsByPathspec.get(path)!));
    },
  };
}
