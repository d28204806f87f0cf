import type { Ignore } from "ignore";
import { lstatIfPresent, readTextIfPresent } from "../fs/files.ts";

/** Selects the files listed under one directory. Paths are relative to it; directory paths end with a slash. */
export interface ListingRules {
  /** Tracked files and submodules. They are listed even if ignored. */
  tracked: ReadonlySet<string>;
  /** Tracked files with unresolved merge conflicts. */
  unmerged: readonly string[];
  findIgnoredPaths(paths: string[]): Promise<Set<string>>;
}

/** Default patterns: a directory without git often has these entries but rarely has an ignore file. */
const IGNORED_WITHOUT_GIT = "node_modules/\n__pycache__/\n.venv/\n.hg/\n.svn/\n.jj/\n.DS_Store\n";

/** Returns a predicate that applies the gitignore patterns of a path's ancestor directories. The deepest match wins. */
export async function createIgnoreMatcher(
  getPatterns: (directory: string) => string | undefined,
): Promise<(path: string) => boolean> {
  const { default: ignore } = await import("ignore");
  const matchers = new Map<string, Ignore>();
  const getMatcher = (directory: string): Ignore => {
    let matcher = matchers.get(directory);
    if (!matcher) {
      const inherited = directory
        ? getMatcher(getParentPrefix(directory))
        : ignore({ ignorecase: false, allowRelativePaths: true });
      const patterns = getPatterns(directory)?.split(/\r?\n/).map((pattern) => rebasePattern(pattern, directory));
      matcher = patterns
        ? ignore({ ignorecase: false, allowRelativePaths: true }).add(inherited).add(patterns)
        : inherited;
      matchers.set(directory, matcher);
    }
    return matcher;
  };
  return (path) => getMatcher(getParentPrefix(path)).ignores(path);
}

/** Returns the parent directory of the relative `path`, with a trailing slash, or "" at the root. */
export function getParentPrefix(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}

/** Rewrites a `pattern` from the ignore file in `directory` to be relative to the root. */
function rebasePattern(pattern: string, directory: string): string {
  if (!directory || /^(#|\s*$)/.test(pattern)) return pattern;
  const negation = pattern.startsWith("!") ? "!" : "";
  const body = pattern.slice(negation.length);
  const anchored = body.trimEnd().slice(0, -1).includes("/");
  return `${negation}/${directory.replace(/[\\*?[]/g, "\\$&")}${anchored ? body.replace(/^\//, "") : `**/${body}`}`;
}

/** Returns the rules used without git: nothing is tracked, and `.gitignore` files apply. */
export async function loadRulesWithoutGit(root: string): Promise<ListingRules> {
  const isIgnored = await createIgnoreMatcher((directory) => {
    const patterns = readIgnoreFile(`${root}/${directory}.gitignore`);
    return directory ? patterns : IGNORED_WITHOUT_GIT + (patterns ?? "");
  });
  return {
    tracked: new Set(),
    unmerged: [],
    findIgnoredPaths: (paths) => Promise.resolve(new Set(paths.filter(isIgnored))),
  };
}

/** Does not follow symlinks, like git. */
function readIgnoreFile(path: string): string | undefined {
  return lstatIfPresent(path)?.isFile ? readTextIfPresent(path) : undefined;
}
