import { basename, dirname, joinPath } from "../../base/paths.ts";
import { readTextIfPresent, statIfPresent } from "../fs/files.ts";

/** A checkout whose git directory is outside it. */
export interface Worktree {
  root: string;
  /** Whether `git worktree add` created it. */
  isLinked: boolean;
  /** The repository's main checkout. A bare repository has none, and `--separate-git-dir` keeps no record of it. */
  main: string | undefined;
  /** The git directory that all worktrees of the repository share. */
  commonDirectory: string;
}

/** The top of a checkout, its git directory, and the git directory that all worktrees of the repository share. */
export interface GitLocation {
  root: string;
  gitDirectory: string;
  commonDirectory: string;
}

/** Returns the closest git checkout that contains `directory`, without starting git. */
export function findGitLocation(directory: string): GitLocation | undefined {
  if (!statIfPresent(directory)) return undefined;
  for (const root of getAncestorDirectories(directory)) {
    const gitDirectory = statIfPresent(`${root}/.git/HEAD`) ? `${root}/.git` : resolvePointerFile(root, ".git");
    if (gitDirectory) {
      return { root, gitDirectory, commonDirectory: resolvePointerFile(gitDirectory, "commondir") ?? gitDirectory };
    }
  }
}

/** Returns `path` with every symlink resolved, or undefined if it cannot be resolved. */
export function tryResolveRealPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}

/** Returns `directory` and its ancestors, closest first. */
export function getAncestorDirectories(directory: string): string[] {
  return directory === "/" ? [directory] : [directory, ...getAncestorDirectories(dirname(directory))];
}

/**
 * Returns the linked worktree that contains `directory`, or a main checkout that its repository does not record.
 * It reads git's pointer files directly, since spawning git would slow every command.
 */
export function findWorktree(directory: string): Worktree | undefined {
  for (const root of getAncestorDirectories(directory)) {
    const gitDirectory = resolvePointerFile(root, ".git");
    if (!gitDirectory) continue;
    const shared = resolvePointerFile(gitDirectory, "commondir");
    const commonDirectory = shared ?? gitDirectory;
    const main = findMainCheckout(commonDirectory);
    if (shared || (!main && readGitConfigValue(gitDirectory, "bare") !== "true")) {
      return { root, commonDirectory, main, isLinked: !!shared };
    }
  }
}

/**
 * Returns a path for `directory` that is equal in all worktrees of a repository without a main checkout, and outlives
 * them. Returns null in any other repository.
 */
export function getBareRepositoryPath(directory: string): string | null {
  const worktree = findWorktree(directory);
  return worktree && !worktree.main ? worktree.commonDirectory + directory.slice(worktree.root.length) : null;
}

/** Git lists a main checkout by its git directory if that is external. `startDirectory` may be inside the checkout. */
export function resolveListedCheckout(listedPath: string, startDirectory: string): string {
  if (statIfPresent(`${listedPath}/.git`)) return listedPath;
  return findMainCheckout(listedPath) ??
    getAncestorDirectories(startDirectory).find((root) => resolvePointerFile(root, ".git") === listedPath) ??
    listedPath;
}

/** A submodule's git directory is inside its parent's, and records its checkout in `core.worktree`. */
function findMainCheckout(commonDirectory: string): string | undefined {
  if (basename(commonDirectory) === ".git") return dirname(commonDirectory);
  const configuredPath = readGitConfigValue(commonDirectory, "worktree");
  return configuredPath && tryResolveRealPath(joinPath(commonDirectory, configuredPath));
}

function readGitConfigValue(gitDirectory: string, name: string): string | undefined {
  return new RegExp(`^\\s*${name} = (.+)$`, "m").exec(readTextIfPresent(`${gitDirectory}/config`) ?? "")?.[1];
}

function resolvePointerFile(directory: string, file: string): string | undefined {
  const target = readTextIfPresent(`${directory}/${file}`)?.replace(/^gitdir: /, "").trim();
  return target ? tryResolveRealPath(joinPath(directory, target)) : undefined;
}
