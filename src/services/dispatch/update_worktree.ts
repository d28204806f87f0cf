import { findTaskWorktree } from "../../domain/merge/worktrees.ts";
import { listOpenFeedback } from "../../domain/review/reviews.ts";
import { findOpenRun } from "../../domain/run/runs.ts";
import type { Task } from "../../domain/task/tasks.ts";
import { ContentStore } from "../../system/content/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { isAncestor, readCurrentBranch } from "../../system/git/branches.ts";
import { runGit, splitNulRecords } from "../../system/git/run_git.ts";
import { formatList } from "../../text/format.ts";
import { Integrator } from "../merge/integration.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { loadTargetBranch, requireRepository } from "../submission/target_branch.ts";

/**
 * After a failed merge, moves the task's branch to the target and reapplies its work as uncommitted edits, because an
 * agent's sandbox usually cannot run `git merge`. Returns a note for the agent, or undefined if nothing was changed.
 */
export async function updateWorktreeAfterFailedMerge(context: ServiceContext, task: Task): Promise<string | undefined> {
  const worktree = await context.read((tx) =>
    !findOpenRun(tx, task.id) && listOpenFeedback(tx, task.id).at(-1)?.kind === "merge_failed" &&
    findTaskWorktree(tx, task.id)
  );
  if (!worktree || !statIfPresent(`${worktree.root}/.git`)) return undefined;
  const { root, branch } = worktree;
  const repository = requireRepository(root, "update a worktree");
  const target = await loadTargetBranch(context, task.project_id, root);
  if (!target || statIfPresent(`${repository.gitDirectory}/MERGE_HEAD`)) return undefined;
  if (await readCurrentBranch(root) !== branch || await isAncestor(root, target.commit, "HEAD")) return undefined;

  using integrator = new Integrator(repository, new ContentStore(context.paths.content), false);
  await runGit(root, ["add", "--all"], { detached: true });
  const work = await integrator.createTempCommit((await runGit(root, ["write-tree"], { detached: true })).trim(), [
    "HEAD",
  ]);
  const args = ["merge-tree", "--write-tree", "--name-only", "-z", target.commit, work];
  const [tree, ...records] = splitNulRecords(await runGit(root, args, { maxExitCode: 1 }));
  // Other conflicts leave no marker in a file, so the agent has to run the merge itself.
  const conflictTypes = records.filter((record) => /^CONFLICT ?\([^)]*\)$/.test(record));
  if (conflictTypes.some((type) => type !== "CONFLICT (contents)")) return undefined;
  // The files come first: if the branch moved first, a crash would leave edits that revert the target's changes.
  await runGit(root, ["read-tree", "--reset", "-u", tree], { detached: true });
  await runGit(root, ["reset", "--quiet", target.commit], { detached: true });
  const paths = records.slice(0, Math.max(0, records.indexOf("")));
  return `Istok has brought ${target.name} into this worktree, so do not run git merge.` +
    (paths.length > 0 ? ` Resolve the conflict markers in ${formatList(paths)}.` : "");
}
