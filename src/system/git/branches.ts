import { HISTORY_UNAVAILABLE } from "./commits.ts";
import { NO_REPOSITORY } from "./errors.ts";
import { type GitOptions, runGit, tryRunGit } from "./run_git.ts";
import { resolveListedCheckout } from "./worktrees.ts";

export interface Branch {
  name: string;
  commit: string;
  /** The commit of the branch that it tracks, as last fetched. */
  upstreamCommit?: string;
}

export interface ListedWorktree {
  root: string;
  branch: string | null;
  isLocked: boolean;
}

const CONVENTIONAL_NAMES = ["main", "master", "trunk"];

/** Returns the local branch `name`, if it exists. */
export async function readBranch(directory: string, name: string): Promise<Branch | undefined> {
  return (await readBranches(directory)).branches.get(name);
}

/** Returns the branch that origin's HEAD names, or else one with a conventional name, or else the current branch. */
export async function readDefaultBranch(directory: string): Promise<Branch | undefined> {
  const { branches, originHead, current } = await readBranches(directory);
  return [originHead, ...CONVENTIONAL_NAMES, current].values().map((name) => branches.get(name ?? "")).find(Boolean);
}

/** Returns null if HEAD is detached. */
export async function readCurrentBranch(directory: string): Promise<string | null> {
  return (await runGit(directory, ["branch", "--show-current"])).trim() || null;
}

/** Returns null if the commits are unrelated, or if either is not in the repository. */
export async function readMergeBase(
  directory: string,
  first: string,
  second: string,
  options?: GitOptions,
): Promise<string | null> {
  if (first === second) return first;
  const args = ["merge-base", "--end-of-options", `${first}^{commit}`, `${second}^{commit}`];
  return (await tryRunGit(directory, args, HISTORY_UNAVAILABLE, { ...options, maxExitCode: 1 }))?.trim() || null;
}

export async function isAncestor(directory: string, ancestor: string, descendant: string): Promise<boolean> {
  return await readMergeBase(directory, ancestor, descendant) === ancestor;
}

export async function listWorktrees(directory: string): Promise<ListedWorktree[]> {
  const listing = await runGit(directory, ["worktree", "list", "--porcelain"]);
  return listing.trim().split("\n\n").map((record) => ({
    root: resolveListedCheckout(/^worktree (.+)$/m.exec(record)![1], directory),
    branch: /^branch refs\/heads\/(.+)$/m.exec(record)?.[1] ?? null,
    isLocked: /^locked\b/m.test(record),
  }));
}

async function readBranches(
  directory: string,
): Promise<{ branches: Map<string, Branch>; originHead?: string; current?: string }> {
  const format = "--format=%(refname)%00%(objectname)%00%(upstream)%00%(symref)%00%(HEAD)";
  const listing = await tryRunGit(directory, ["for-each-ref", format, "refs/heads", "refs/remotes"], NO_REPOSITORY);
  const references = new Map(
    (listing ?? "").split("\n").map((line) => {
      const [reference, commit, upstream, symbolicTarget, marker] = line.split("\0");
      return [reference, { commit, upstream, symbolicTarget, isCurrent: marker === "*" }];
    }),
  );
  const branches = new Map<string, Branch>();
  let current: string | undefined;
  for (const [reference, { commit, upstream, isCurrent }] of references) {
    if (!reference.startsWith("refs/heads/")) continue;
    const name = reference.slice("refs/heads/".length);
    const isRemote = upstream.startsWith("refs/remotes/") && upstream.endsWith(`/${name}`);
    branches.set(name, { name, commit, upstreamCommit: isRemote ? references.get(upstream)?.commit : undefined });
    if (isCurrent) current = name;
  }
  const originHead = references.get("refs/remotes/origin/HEAD")?.symbolicTarget.slice("refs/remotes/origin/".length);
  return { branches, originHead, current };
}
