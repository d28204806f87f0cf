import {
  clearMergeCommits,
  listMergedCommits,
  type MergeAnchor,
  replaceMergeAnchors,
} from "../../domain/merge/anchors.ts";
import { type Branch, readBranch } from "../../system/git/branches.ts";
import { runGit } from "../../system/git/run_git.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Above this count, the anchors that are ancestors of others are dropped. */
const MAX_ANCHORS = 16;

/**
 * Checks that branch `target` of the repository at `root` still contains `anchors`, and marks them with `signature`.
 * If the branch was rewound or rewritten, it clears the merge_commit of each submission that the branch has lost.
 */
export async function verifyMergeAnchors(
  context: ServiceContext,
  projectId: string,
  root: string,
  { target, anchors, signature }: { target: string; anchors: MergeAnchor[]; signature: string },
): Promise<void> {
  const branch = await readBranch(root, target);
  let commits = await filterContainedCommits(root, branch, anchors.map(({ merge_commit }) => merge_commit));
  let lost: string[] = [];
  if (commits.size < anchors.length) {
    const merged = await context.read((tx) => listMergedCommits(tx, projectId, target));
    commits = await filterContainedCommits(root, branch, merged);
    lost = merged.filter((commit) => !commits.has(commit));
  }
  // `COMMIT^!` excludes the ancestors of COMMIT.
  const independent = commits.size > MAX_ANCHORS
    ? await runRevList(root, [...commits].map((id) => `${id}^!`))
    : commits;
  const next = [...independent].map((merge_commit) => ({ target, merge_commit, signature }));
  await context.write((tx) => {
    clearMergeCommits(tx, projectId, target, lost);
    replaceMergeAnchors(tx, projectId, anchors, next);
  });
}

/** Returns those of `commits` that are in the history of `branch` or of its upstream. */
async function filterContainedCommits(
  root: string,
  branch: Branch | undefined,
  commits: string[],
): Promise<Set<string>> {
  if (!branch) return new Set();
  const tips = new Set([branch.commit, branch.upstreamCommit ?? branch.commit]);
  const candidates = new Set(commits);
  if (candidates.isSubsetOf(tips)) return candidates;
  const objects = await runGit(root, ["cat-file", "--batch-check=%(objectname)"], { input: joinLines(candidates) });
  const present = candidates.intersection(new Set(objects.split("\n")));
  return present.difference(await runRevList(root, [...present, ...[...tips].map((tip) => `^${tip}`)]));
}

async function runRevList(root: string, revisions: string[]): Promise<Set<string>> {
  return new Set(
    (await runGit(root, ["rev-list", "--stdin"], { input: joinLines(revisions) })).split("\n").filter(Boolean),
  );
}

function joinLines(lines: Iterable<string>): string {
  return Array.from(lines, (line) => `${line}\n`).join("");
}
