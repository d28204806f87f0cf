import type { Submission } from "../../domain/merge/submissions.ts";
import type { ContentStore } from "../../system/content/store.ts";
import { lstatIfPresent, removeIfPresent } from "../../system/fs/files.ts";
import { type Branch, isAncestor, listWorktrees, readBranch } from "../../system/git/branches.ts";
import { GitError } from "../../system/git/errors.ts";
import { type GitOptions, runGit } from "../../system/git/run_git.ts";
import {
  diffTrees,
  type Entry,
  formatIndexInfo,
  hashFiles,
  listDirtyPaths,
  parseEntries,
} from "../../system/git/trees.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import { formatList } from "../../text/format.ts";

/** The worktree in which the target branch is checked out. */
export interface TargetCheckout {
  root: string;
  gitDirectory: string;
  dirtyPaths: Set<string>;
}

/** What must happen to the uncommitted files of the target's checkout before the branch can move. */
export interface CheckoutPlan {
  /** The files with edits that the move would overwrite. */
  blockingPaths: string[];
  /** The files that already hold the merged work, so that only their index entries change. */
  stagedFiles: { path: string; before: Entry; after: Entry }[];
  /** The staged files whose content is a submission that the move commits, merged with other work. */
  replacedPaths: string[];
}

export type TargetUpdate = { status: "updated" | "moved" } | { status: "refused"; reason: string };

export async function loadTargetCheckout(repository: string, branch: string): Promise<TargetCheckout | undefined> {
  const root = (await listWorktrees(repository)).find((listed) => listed.branch === branch)?.root;
  const location = root === undefined ? undefined : findGitLocation(root);
  return location?.root === root && location
    ? { ...location, dirtyPaths: new Set(await listDirtyPaths(location.root)) }
    : undefined;
}

/** Plans the move of `checkout` from commit `from` to commit `to`, which adds `submissions`. It changes nothing. */
export async function planCheckoutUpdate(
  { root, gitDirectory, dirtyPaths }: TargetCheckout,
  store: ContentStore,
  from: string,
  to: string,
  submissions: Submission[],
  options?: GitOptions,
): Promise<CheckoutPlan> {
  const plan: CheckoutPlan = { blockingPaths: [], stagedFiles: [], replacedPaths: [] };
  // An ignored file is not dirty, but is in the way of a file that the merge adds.
  const changes = (await diffTrees(root, from, to, options))
    .filter(({ path, before }) =>
      dirtyPaths.has(path) || (!before && lstatIfPresent(`${root}/${path}`)?.isDirectory === false)
    );
  if (changes.length === 0) return plan;
  using temp = store.createTempDirectory();
  const filePaths = changes.map(({ path }) => path).filter((path) =>
    lstatIfPresent(`${root}/${path}`)?.isDirectory === false
  );
  const [workingEntries, indexEntries] = await Promise.all([
    hashFiles(filePaths, { gitDirectory, workTree: root, indexPath: `${temp.path}/index`, commit: from }),
    runGit(root, ["ls-files", "--stage", "-z"]).then(parseEntries),
  ]);
  const ownFiles = Map.groupBy(
    submissions.flatMap((submission) => submission.root === root ? submission.files : []),
    ({ path }) => path,
  );
  for (const { path, before, after } of changes) {
    const [working, staged] = [workingEntries.get(path) ?? null, indexEntries.get(path) ?? null];
    const submitted = (ownFiles.get(path) ?? []).map((file) => file.after);
    // If the merged version was made in this checkout, the file on disk is that version or a later edit of it.
    const isKept = working === after || (submitted.at(-1) === after && working !== before);
    if (![before, after, working, ...submitted].includes(staged) || !(isKept || submitted.includes(working))) {
      plan.blockingPaths.push(path);
      continue;
    }
    plan.stagedFiles.push({ path, before: staged, after });
    if (!isKept) plan.replacedPaths.push(path);
  }
  return plan;
}

/**
 * Moves `target` to its descendant `commit`, unless it has moved. If it is checked out, git fast-forwards that checkout,
 * which never overwrites an edit. Git runs detached, so that killing Istok cannot leave the update half done.
 */
export async function updateTarget(
  repository: string,
  store: ContentStore,
  target: Branch,
  commit: string,
  submissions: Submission[],
): Promise<TargetUpdate> {
  const readTargetCommit = async (): Promise<string | undefined> => (await readBranch(repository, target.name))?.commit;
  const checkout = await loadTargetCheckout(repository, target.name);
  const plan = checkout && await planCheckoutUpdate(checkout, store, target.commit, commit, submissions);
  if (await readTargetCommit() !== target.commit) return { status: "moved" };
  if (commit === target.commit) return { status: "updated" };
  if (plan?.blockingPaths.length) return { status: "refused", reason: describeBlockingEdits(checkout!, plan) };
  try {
    if (checkout) await fastForwardCheckout(checkout.root, target, commit, plan!);
    else {await runGit(repository, [
        "update-ref",
        "-m",
        "istok task merge",
        `refs/heads/${target.name}`,
        commit,
        target.commit,
      ], AS_USER);}
    return { status: "updated" };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const current = await readTargetCommit();
    if (current && await isAncestor(repository, commit, current)) return { status: "updated" };
    if (current !== target.commit) return { status: "moved" };
    if (checkout) await stageEntries(checkout.root, plan!, "before", commit).catch(() => {});
    return { status: "refused", reason: `Git refused to move ${target.name}: ${error.failure.stderr.trim()}` };
  }
}

export function describeBlockingEdits({ root }: TargetCheckout, { blockingPaths }: CheckoutPlan): string {
  return `Merging would overwrite uncommitted edits to ${
    formatList(blockingPaths, 5)
  } in ${root}. Commit or stash them, then merge again.`;
}

const AS_USER: GitOptions = { readOnly: false, detached: true };

async function fastForwardCheckout(root: string, target: Branch, commit: string, plan: CheckoutPlan): Promise<void> {
  await stageEntries(root, plan, "after", commit);
  const { deleted = [], written = [] } = Object.groupBy(
    plan.stagedFiles.filter(({ path }) => plan.replacedPaths.includes(path)),
    ({ after }) => after ? "written" : "deleted",
  );
  for (const { path } of deleted) removeIfPresent(`${root}/${path}`);
  if (written.length > 0) {
    const input = written.map(({ path }) => `${path}\0`).join("");
    await runGit(root, ["checkout-index", "--force", "--index", "-z", "--stdin"], { detached: true, input });
  }
  const settings = [`branch.${target.name}.mergeOptions=`, "maintenance.auto=false"].flatMap((
    setting,
  ) => ["-c", setting]);
  const options = ["--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures"];
  await runGit(root, [...settings, "merge", ...options, commit], {
    ...AS_USER,
    env: { GIT_REFLOG_ACTION: "istok task merge" },
  });
}

async function stageEntries(
  root: string,
  { stagedFiles }: CheckoutPlan,
  side: "before" | "after",
  commit: string,
): Promise<void> {
  if (stagedFiles.length === 0) return;
  const input = formatIndexInfo(stagedFiles.map((file) => [file.path, file[side]]), commit);
  await runGit(root, ["update-index", "-z", "--index-info"], { detached: true, input });
}
