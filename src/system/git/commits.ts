import { maskSecrets } from "../../text/masking.ts";
import { type GitErrorKind, NO_REPOSITORY } from "./errors.ts";
import { splitNulRecords, tryRunGit } from "./run_git.ts";
import { resolveListedCheckout } from "./worktrees.ts";

export interface Commit {
  hash: string;
  subject: string;
}

export const MAX_COMMITS = 100;

/** The kinds that mean that an intact checkout does not have the requested commits. */
export const HISTORY_UNAVAILABLE: readonly GitErrorKind[] = [
  ...NO_REPOSITORY,
  "unknown_revision",
  "object_not_fetched",
];

/** Returns null outside a git repository and before the first commit. */
export async function readHeadCommit(directory: string): Promise<string | null> {
  return (await tryRunGit(directory, ["rev-parse", "--verify", "HEAD"], HISTORY_UNAVAILABLE))?.trim() ?? null;
}

export async function hasCommit(directory: string, hash: string): Promise<boolean> {
  const args = ["cat-file", "-e", "--end-of-options", `${hash}^{commit}`];
  return await tryRunGit(directory, args, HISTORY_UNAVAILABLE) !== undefined;
}

/** Returns the commits made in this checkout since `base`, newest first. */
export async function readCommitsSince(directory: string, base: string | null): Promise<Commit[]> {
  const range = base ? `${base}..HEAD` : "HEAD";
  const options = ["-z", "--no-show-signature", "--format=%H %s", `--max-count=${MAX_COMMITS}`, "--end-of-options"];
  const log = await tryRunGit(directory, ["log", ...options, range, "--"], HISTORY_UNAVAILABLE);
  return splitNulRecords(log ?? "").map((record) => {
    const space = record.indexOf(" ");
    return { hash: record.slice(0, space), subject: maskSecrets(record.slice(space + 1)) };
  });
}

/** Whether `tip` contains commit `hash`, or an equivalent patch after a rebase or cherry-pick. */
export async function containsChange(directory: string, hash: string, tip: string = "HEAD"): Promise<boolean> {
  const missing = await tryRunGit(directory, ["cherry", "--end-of-options", tip, hash], HISTORY_UNAVAILABLE);
  return missing !== undefined && !missing.includes("+");
}

/** Maps the root of each worktree of the repository to its HEAD commit. */
export async function readWorktreeHeads(directory: string): Promise<Record<string, string | null>> {
  const listing = await tryRunGit(directory, ["worktree", "list", "--porcelain"], NO_REPOSITORY) ?? "";
  const entries = [...listing.matchAll(/^worktree (.+)\nHEAD (\w+)$/gm)];
  return Object.fromEntries(
    entries.map(([, root, hash]) => [resolveListedCheckout(root, directory), /^0+$/.test(hash) ? null : hash]),
  );
}

/** Returns the absolute paths in `directory` that differ from HEAD, with git's two-letter status codes. */
export async function readUncommittedPaths(
  worktreeRoot: string,
  directory: string,
): Promise<{ path: string; status: string }[]> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "."];
  const listing = await tryRunGit(directory, args, NO_REPOSITORY);
  return splitNulRecords(listing ?? "").map((record) => ({
    path: `${worktreeRoot}/${record.slice(3).replace(/\/$/, "")}`,
    status: record.slice(0, 2),
  }));
}
