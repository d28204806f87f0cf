import { maskSecrets } from "../../text/masking.ts";
import { type Commit, HISTORY_UNAVAILABLE } from "./commits.ts";
import { splitNulRecords, tryRunGit } from "./run_git.ts";

export interface RangeCommit extends Commit {
  parents: string[];
  /** The committer date, in seconds since the epoch. */
  time: number;
  /** True if only `base` reaches the commit, false if only HEAD does. */
  isBehind: boolean;
}

/** Maps each path, relative to the directory, to git's status letter for each parent, such as A or MM. */
export type CommitPaths = Map<string, string>;

const LOG_ARGS = ["log", "-z", "--no-show-signature"];
/** The reflog actions that create a commit, as opposed to those that move HEAD to an existing one. */
const CREATING_ACTION =
  /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|reword|edit|squash|fixup|continue|merge)\): |: Merge made by /;
const MAX_REFLOG_ENTRIES = 2000;
const MAX_BRANCH_TIPS = 20;

/** Returns the commits that exactly one of `base` and HEAD reaches, children first. */
export async function readCommitRange(directory: string, base: string | null): Promise<RangeCommit[]> {
  const options = ["--topo-order", "--left-right", "--format=%m%n%H%n%P%n%ct%n%s", "--end-of-options"];
  const args = [...LOG_ARGS, ...options, base ? `${base}...HEAD` : "HEAD", "--"];
  return splitNulRecords(await tryRunGit(directory, args, HISTORY_UNAVAILABLE) ?? "").map((record) => {
    const [side, hash, parents, time, subject] = record.split("\n");
    return {
      hash,
      subject: maskSecrets(subject),
      parents: parents.split(" ").filter(Boolean),
      time: Number(time),
      isBehind: side === "<",
    };
  });
}

/** Returns the paths that each of `hashes` changed. A merge commit has the paths that differ from all its parents. */
export async function readCommitPaths(directory: string, hashes: string[]): Promise<Map<string, CommitPaths>> {
  const args = ["diff-tree", "--stdin", "-z", "-r", "--root", "-c", "--name-status", "--no-renames", "--relative"];
  const input = hashes.map((hash) => `${hash}\n`).join("");
  const records = splitNulRecords(await tryRunGit(directory, args, HISTORY_UNAVAILABLE, { input }) ?? "");
  const pathsByCommit = new Map(hashes.map((hash): [string, CommitPaths] => [hash, new Map()]));
  let paths: CommitPaths | undefined;
  for (let index = 0; index < records.length; index++) {
    const record = records[index];
    if (pathsByCommit.has(record)) paths = pathsByCommit.get(record);
    else paths!.set(records[++index], record);
  }
  return pathsByCommit;
}

/** Returns the commits that the reflog records as created in the worktree at `directory`. */
export async function readCreatedCommits(directory: string): Promise<Set<string>> {
  const args = [...LOG_ARGS, "--walk-reflogs", `--max-count=${MAX_REFLOG_ENTRIES}`, "--format=%H %gs", "HEAD", "--"];
  const entries = splitNulRecords(await tryRunGit(directory, args, HISTORY_UNAVAILABLE) ?? "");
  return new Set(entries.flatMap((entry) => {
    const space = entry.indexOf(" ");
    return CREATING_ACTION.test(entry.slice(space + 1)) ? [entry.slice(0, space)] : [];
  }));
}

/** Maps the most recently updated local branches to their commits. With `ancestor`, only those that contain it. */
export async function readBranchTips(directory: string, ancestor?: string): Promise<Record<string, string>> {
  const options = ["--sort=-committerdate", `--count=${MAX_BRANCH_TIPS}`, "--format=%(refname) %(objectname)"];
  const args = ["for-each-ref", ...options, ...ancestor ? [`--contains=${ancestor}`] : [], "refs/heads"];
  const lines = (await tryRunGit(directory, args, HISTORY_UNAVAILABLE) ?? "").split("\n");
  return Object.fromEntries(lines.filter(Boolean).map((line) => line.split(" ")));
}

/** Returns the commits of HEAD that neither `tips` nor a remote-tracking branch reaches. Skips unknown tips. */
export async function readCommitsOutside(directory: string, tips: string[]): Promise<Set<string>> {
  const args = ["rev-list", "--ignore-missing", "--stdin", "HEAD", "--not", "--remotes", "--"];
  const input = tips.map((hash) => `^${hash}\n`).join("");
  return new Set((await tryRunGit(directory, args, HISTORY_UNAVAILABLE, { input }))?.split("\n"));
}
