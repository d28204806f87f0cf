import { findStoredEvidence } from "../../domain/evidence/evidence.ts";
import { findMergeCommit, findSubmission } from "../../domain/merge/submissions.ts";
import type { Project } from "../../domain/project/projects.ts";
import { listLatestRuns } from "../../domain/run/runs.ts";
import { listBlockers } from "../../domain/task/relations.ts";
import type { TaskSummary } from "../../domain/task/tasks.ts";
import { ContentStore } from "../../system/content/store.ts";
import { isAncestor } from "../../system/git/branches.ts";
import { containsChange, readHeadCommit } from "../../system/git/commits.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { hashWorkingFile } from "./entries.ts";
import { loadWithMergeStatus } from "./refresh_status.ts";
import { loadTargetBranch } from "./target_branch.ts";
import { findCommitWithRunTrailer, WorkLocator } from "./work_locator.ts";

/**
 * Returns the done blockers of task `taskId` whose work is not in `checkout`.
 * If `checkout` is undefined, it looks in the target branch, from which a new worktree starts.
 */
export async function listBlockersWithAbsentWork(
  context: ServiceContext,
  project: Project,
  taskId: string,
  checkout: string | undefined,
): Promise<TaskSummary[]> {
  const blockers = (await loadWithMergeStatus(context, project, (tx) => listBlockers(tx, taskId), (tasks) => tasks))
    .filter(({ state, merge_status }) => state === "done" && merge_status);
  const directory = checkout ?? project.root;
  const root = blockers.length > 0 && directory ? findGitLocation(directory)?.root : undefined;
  if (!root) return [];
  const commit = checkout ? await readHeadCommit(root) : (await loadTargetBranch(context, project.id, root))?.commit;
  const locator = new WorkLocator(root, new ContentStore(context.paths.content));
  const isPresent = async ({ id, merge_status }: TaskSummary): Promise<boolean> => {
    const submission = await context.read((tx) => findSubmission(tx, id));
    if (!submission) {
      return merge_status === "merged" && !!commit && await containsRemoteWork(context, id, root, commit);
    }
    if (checkout && merge_status === "uncommitted" && submission.root === root) return true;
    if (commit && await locator.containsWork(submission, commit)) return true;
    if (!checkout) return false;
    for (const { path, after_hash } of submission.files) {
      if (await hashWorkingFile(`${root}/${path}`) !== after_hash) return false;
    }
    return true;
  };
  const absent: TaskSummary[] = [];
  for (const blocker of blockers) if (!await isPresent(blocker)) absent.push(blocker);
  return absent;
}

/** Returns true if `commit` has the work of task `taskId`, which another machine merged and may not have pushed. */
async function containsRemoteWork(
  context: ServiceContext,
  taskId: string,
  root: string,
  commit: string,
): Promise<boolean> {
  const { mergeCommit, evidence } = await context.read((tx) => ({
    mergeCommit: findMergeCommit(tx, taskId),
    evidence: listLatestRuns(tx, taskId, 1).map(({ id }) => findStoredEvidence(tx, id)).at(0),
  }));
  if (!mergeCommit || await isAncestor(root, mergeCommit, commit)) return true;
  if (!evidence) return false;
  // A rebase before the push changes the hash, and keeps the trailer and the patches.
  return !!await findCommitWithRunTrailer(root, evidence.run_id, commit) ||
    (evidence.commits.length > 0 && await containsChange(root, evidence.commits[0].hash, commit));
}
