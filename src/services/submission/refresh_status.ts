import { IstokError } from "../../base/errors.ts";
import { listMergeAnchors } from "../../domain/merge/anchors.ts";
import { listUnmergedSubmissions, type Submission } from "../../domain/merge/submissions.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import type { Project } from "../../domain/project/projects.ts";
import type { TaskSummary } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import { lstatIfPresent, readTextIfPresent } from "../../system/fs/files.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface OutdatedSubmission {
  submission: Submission;
  signature: string;
}

interface Signatures {
  computeForTarget(target: string | null): string;
  computeForSubmission(submission: Submission): string;
}

const MAX_FILES_IN_SIGNATURE = 20;

/**
 * Brings the merge_status and branch of `taskIds`, by default every task of `project`, up to date, and returns true if
 * it may have changed any. It starts git only if references or files have changed since the work was last located.
 */
export async function refreshMergeStatus(
  context: ServiceContext,
  project: Project,
  taskIds?: string[],
): Promise<boolean> {
  const repository = taskIds?.length !== 0 && project.root ? findGitLocation(project.root) : undefined;
  if (!repository) return false;
  const { anchors, configuredTarget } = await context.read((tx) => ({
    anchors: listMergeAnchors(tx, project.id),
    configuredTarget: getProjectConfig(tx, project.id).target_branch,
  }));
  const signatures = createSignatures(repository.commonDirectory, configuredTarget);
  for (const [target, targetAnchors] of Map.groupBy(anchors, ({ target }) => target)) {
    const signature = signatures.computeForTarget(target);
    if (targetAnchors.every((anchor) => anchor.signature === signature)) continue;
    const { verifyMergeAnchors } = await import("./verify_anchors.ts");
    await verifyMergeAnchors(context, project.id, repository.root, { target, anchors: targetAnchors, signature });
  }
  const outdated = (await context.read((tx) => listUnmergedSubmissions(tx, project.id, taskIds)))
    .map((submission) => ({ submission, signature: signatures.computeForSubmission(submission) }))
    .filter(({ submission, signature }) => submission.signature !== signature);
  if (outdated.length === 0) return false;
  await (await import("./update_locations.ts")).updateWorkLocations(context, project.id, repository.root, outdated);
  return true;
}

/**
 * Returns `load()` with an up-to-date merge status for the tasks that `getTasks` selects from it.
 * If the repository cannot be read or the store cannot be written, the stored status is returned.
 */
export async function loadWithMergeStatus<Result>(
  context: ServiceContext,
  project: Project,
  load: (tx: Tx) => Result,
  getTasks: (result: Result) => Pick<TaskSummary, "id" | "merge_status">[],
): Promise<Result> {
  const result = await context.read(load);
  const taskIds = getTasks(result).filter(({ merge_status }) => merge_status).map(({ id }) => id);
  try {
    return await refreshMergeStatus(context, project, taskIds) ? await context.read(load) : result;
  } catch (error) {
    if (error instanceof IstokError && ["git_failed", "storage_failed"].includes(error.code)) return result;
    throw error;
  }
}

/** A signature summarizes, without starting git, the state that the location of work depends on. */
function createSignatures(commonDirectory: string, configuredTarget: string | null): Signatures {
  const references = new Map<string, string | undefined>();
  const readReference = (name: string): string | undefined => {
    if (!references.has(name)) references.set(name, readTextIfPresent(`${commonDirectory}/refs/${name}`)?.slice(0, 16));
    return references.get(name);
  };
  const packed = ["packed-refs", "reftable/tables.list"].map((name) => formatFileState(`${commonDirectory}/${name}`));
  const computeForTarget = (target: string | null): string =>
    [...packed, readReference(`heads/${target}`), readReference(`remotes/origin/${target}`)].join();
  return {
    computeForTarget,
    computeForSubmission({ root, branch, target, files }) {
      const gitDirectory = findGitLocation(root)?.gitDirectory;
      const paths = [
        ...["FETCH_HEAD", "refs/heads"].map((name) => `${commonDirectory}/${name}`),
        ...["HEAD", "logs/HEAD"].map((name) => `${gitDirectory}/${name}`),
        ...files.slice(0, MAX_FILES_IN_SIGNATURE).map(({ path }) => `${root}/${path}`),
      ];
      const branchState = readReference(`heads/${branch}`);
      return [configuredTarget, computeForTarget(target), branchState, ...paths.map(formatFileState)].join();
    },
  };
}

function formatFileState(path: string): string {
  const info = lstatIfPresent(path);
  return info ? `${info.ino}:${info.size}:${info.mtime?.getTime()}` : "";
}
