import { setLruEntry } from "../../base/lru.ts";
import type { Submission, SubmittedFile, WorkLocation } from "../../domain/merge/submissions.ts";
import type { ContentStore } from "../../system/content/store.ts";
import { type Branch, isAncestor, readBranch, readCurrentBranch } from "../../system/git/branches.ts";
import { HISTORY_UNAVAILABLE, readHeadCommit } from "../../system/git/commits.ts";
import { readBlobs } from "../../system/git/objects.ts";
import { runGitBinary, tryRunGit } from "../../system/git/run_git.ts";
import {
  type Entry,
  getObjectId,
  listDirtyPaths,
  parseRawDiff,
  RAW_DIFF_ARGS,
  readEntries,
} from "../../system/git/trees.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import { hashWorkingFile } from "./entries.ts";
import { computeEditMatch, toLineSet } from "./similarity.ts";

/** The trailer by which a commit is recognized as the merge of a submission. Its value is the run's ID. */
export const RUN_TRAILER = "Istok-Run";

/** How many of a file's versions are searched for an edit, from each end of its history. */
const MAX_VERSIONS_COMPARED = 25;
const EMPTY = new Uint8Array();
const MAX_CACHED_TREES = 4;
/** `git merge-file` exits with the number of conflicts, or with 255 for a binary file. */
const MAX_MERGE_FILE_EXIT_CODE = 255;

/** Finds the work of submissions in one repository, by content, so that a rebase or a squash does not hide it. */
export class WorkLocator {
  readonly #trees = new Map<string, { entries: Promise<Map<string, string>>; paths: Set<string> | undefined }>();

  constructor(readonly directory: string, readonly store: ContentStore) {}

  /** Returns at least the entries of `files`. The whole tree is read only when a second set of files is requested. */
  readEntries(commit: string, files: { path: string }[]): Promise<Map<string, string>> {
    const paths = files.map(({ path }) => path);
    let tree = this.#trees.get(commit);
    if (!tree) tree = { entries: readEntries(this.directory, commit, paths), paths: new Set(paths) };
    else if (tree.paths?.isSupersetOf(new Set(paths)) === false) {
      tree = { entries: readEntries(this.directory, commit), paths: undefined };
    }
    setLruEntry(this.#trees, commit, tree, MAX_CACHED_TREES);
    return tree.entries;
  }

  async locateWork(submission: Submission, target: Branch | undefined): Promise<WorkLocation> {
    const location = { branch: submission.branch, target: target?.name ?? null, merge_commit: null };
    for (const commit of new Set([target?.commit, target?.upstreamCommit])) {
      if (commit && await this.containsWork(submission, commit)) {
        return { ...location, status: "merged", merge_commit: commit };
      }
    }
    const hasCheckout = findGitLocation(submission.root)?.root === submission.root;
    const [head, currentBranch] = hasCheckout
      ? await Promise.all([readHeadCommit(submission.root), readCurrentBranch(submission.root)])
      : [null, null];
    const ownBranch = submission.branch && submission.branch !== currentBranch
      ? await readBranch(this.directory, submission.branch)
      : undefined;
    const candidates = [[ownBranch?.name ?? null, ownBranch?.commit], [currentBranch, head]] as const;
    for (const [branch, commit] of candidates) {
      if (commit && commit !== target?.commit && await this.containsWork(submission, commit)) {
        return { ...location, status: "unmerged", branch };
      }
    }
    if (hasCheckout && await hasUncommittedWork(submission, head)) {
      return { ...location, status: "uncommitted", branch: currentBranch };
    }
    const otherBranch = await this.#findBranchWithWork(submission);
    if (otherBranch) return { ...location, status: "unmerged", branch: otherBranch };
    // The work exists nowhere as it was submitted, but it may have been edited before it was committed.
    for (const commit of new Set([target?.commit, target?.upstreamCommit])) {
      if (commit && await this.#containsMostWork(submission, commit)) {
        return { ...location, status: "merged", merge_commit: commit };
      }
    }
    for (const [branch, commit] of candidates) {
      if (commit && await this.#containsMostWork(submission, commit)) {
        return { ...location, status: "unmerged", branch };
      }
    }
    return { ...location, status: "missing" };
  }

  /** Returns true if the history of `commit` has every edit of `submission`, even if a later commit changed it again. */
  async containsWork(submission: Submission, commit: string): Promise<boolean> {
    const { base_commit: base, head_commit: head, merge_commit: mergeCommit } = submission;
    let files = await this.#listDifferingFiles(submission.files, commit);
    if (files.length === 0) return true;
    if (commit === base || commit === head) return false;
    if (mergeCommit && await isAncestor(this.directory, mergeCommit, commit)) return true;
    const range = base ? `${base}..${commit}` : commit;
    const trailerCommit = await findCommitWithRunTrailer(this.directory, submission.run_id, range);
    if (trailerCommit !== "") return trailerCommit !== undefined;
    if (head && await isAncestor(this.directory, head, commit)) files = await this.#listDifferingFiles(files, head);
    if (files.length === 0) return true;
    const history = await this.#readFileHistory(range, files);
    if (files.some(({ path }) => !history.has(path))) return false;
    for (const file of files) {
      const versions = history.get(file.path)!;
      if (!versions.includes(file.after) && !await this.#containsEdit(file, versions)) return false;
    }
    return true;
  }

  /** Returns true if the history of `commit` has more than half of the lines that `submission` added or removed. */
  async #containsMostWork({ base_commit: base, files }: Submission, commit: string): Promise<boolean> {
    if (commit === base) return false;
    const editedFiles = files.filter(({ before, after }) => before !== after);
    const history = await this.#readFileHistory(base ? `${base}..${commit}` : commit, editedFiles);
    if (history.size === 0) return false;
    let balance = 0;
    for (const file of editedFiles) {
      const versions = history.get(file.path) ?? [];
      const { before, after, contents } = await this.#readVersions(file, versions);
      const { matchedCount, lineCount } = computeEditMatch(before ?? EMPTY, after ?? EMPTY, contents);
      balance += 2 * (versions.includes(file.after) ? lineCount : matchedCount) - lineCount;
    }
    return balance > 0;
  }

  /** Reads both sides of `file`, and the first and last of `versions`. A side that does not exist is undefined. */
  async #readVersions(
    file: SubmittedFile,
    versions: Entry[],
  ): Promise<{ before?: Uint8Array; after?: Uint8Array; contents: Uint8Array[] }> {
    const toObjectIds = (entries: Entry[]): string[] => entries.flatMap((entry) => entry ? getObjectId(entry) : []);
    const objectIds = toObjectIds(
      versions.filter((_, index) => index < MAX_VERSIONS_COMPARED || index >= versions.length - MAX_VERSIONS_COMPARED),
    );
    const blobs = await readBlobs(this.directory, [...toObjectIds([file.before, file.after]), ...objectIds]);
    const [before, after] = (["before", "after"] as const).map((side) => {
      const [entry, hash] = [file[side], file[`${side}_hash`]];
      return entry ? blobs.get(getObjectId(entry)) ?? (hash ? this.store.read(hash) : undefined) : undefined;
    });
    return { before, after, contents: objectIds.flatMap((objectId) => blobs.get(objectId) ?? []) };
  }

  async #listDifferingFiles(files: SubmittedFile[], commit: string): Promise<SubmittedFile[]> {
    const entries = await this.readEntries(commit, files);
    return files.filter(({ path, after, nested }) => !nested && (entries.get(path) ?? null) !== after);
  }

  /** Returns the entries that each of `files` has had in `range`, newest first. */
  async #readFileHistory(range: string, files: SubmittedFile[]): Promise<Map<string, Entry[]>> {
    const args = [
      "--literal-pathspecs",
      "log",
      "--stdin",
      "--full-history",
      "-m",
      "--root",
      "--no-follow",
      "--format=",
    ];
    const input = [range, "--", ...files.map(({ path }) => path), ""].join("\n");
    const log = await tryRunGit(this.directory, [...args, ...RAW_DIFF_ARGS], HISTORY_UNAVAILABLE, { input });
    const changesByPath = Map.groupBy(parseRawDiff(log ?? ""), ({ path }) => path);
    return new Map(
      changesByPath.entries().map(([path, changes]) => [path, [...new Set(changes.map(({ after }) => after))]]),
    );
  }

  /** Returns true if applying the edit of `file` to one of `versions` changes nothing. */
  async #containsEdit(file: SubmittedFile, versions: Entry[]): Promise<boolean> {
    if (!file.before || !file.after) return false;
    const [oldMode, newMode] = [parseInt(file.before), parseInt(file.after)];
    const candidates = versions.filter((entry) => entry && (oldMode === newMode || parseInt(entry) === newMode));
    const { before: beforeContent, after: afterContent, contents } = await this.#readVersions(file, candidates);
    if (!beforeContent || !afterContent) return false;
    const addedLines = toLineSet(afterContent).difference(toLineSet(beforeContent));
    using temp = this.store.createTempDirectory();
    Deno.writeFileSync(`${temp.path}/before`, beforeContent);
    Deno.writeFileSync(`${temp.path}/after`, afterContent);
    for (const content of contents) {
      if (!addedLines.isSubsetOf(toLineSet(content))) continue;
      Deno.writeFileSync(`${temp.path}/version`, content);
      const args = ["merge-file", "--stdout", ...["version", "before", "after"].map((name) => `${temp.path}/${name}`)];
      const merged = await runGitBinary(this.directory, args, { maxExitCode: MAX_MERGE_FILE_EXIT_CODE });
      if (merged.length === content.length && merged.every((byte, index) => byte === content[index])) return true;
    }
    return false;
  }

  /** Finds the work on a branch that was created, or renamed, after the task was completed. */
  async #findBranchWithWork(submission: Submission): Promise<string | undefined> {
    const { path } = submission.files.find(({ before, after }) => before !== after) ?? {};
    if (!path) return undefined;
    const exclusions = submission.base_commit ? [`^${submission.base_commit}`] : [];
    const args = ["--literal-pathspecs", "log", "--branches", "--format=%S", "--no-follow", ...exclusions, "--", path];
    const names = await tryRunGit(this.directory, args, HISTORY_UNAVAILABLE) ?? "";
    for (const name of new Set(names.split("\n").filter(Boolean))) {
      const branch = await readBranch(this.directory, name.replace(/^refs\/heads\//, ""));
      if (branch && await this.containsWork(submission, branch.commit)) return branch.name;
    }
  }
}

/** Returns "" if no commit of `range` has the trailer of run `runId`, and undefined if that history is unavailable. */
export function findCommitWithRunTrailer(directory: string, runId: string, range: string): Promise<string | undefined> {
  const args = ["rev-list", "-1", "--fixed-strings", `--grep=${RUN_TRAILER}: ${runId}`, range, "--"];
  return tryRunGit(directory, args, HISTORY_UNAVAILABLE);
}

/** Returns true if a file in the submission's checkout has its submitted content, or an uncommitted later edit. */
async function hasUncommittedWork({ root, files, head_commit }: Submission, head: string | null): Promise<boolean> {
  const dirtyPaths = head === head_commit ? undefined : new Set(await listDirtyPaths(root));
  for (const { path, before_hash, after_hash } of files.filter(({ path }) => dirtyPaths?.has(path) ?? true)) {
    const hash = await hashWorkingFile(`${root}/${path}`);
    if (hash === after_hash || hash !== before_hash) return true;
  }
  return false;
}
