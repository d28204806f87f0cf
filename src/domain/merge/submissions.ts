import type { Tx } from "../../store/store.ts";
import type { EntryChange } from "../../system/git/trees.ts";
import type { MergeStatus } from "../task/tasks.ts";
import { addMergeAnchor } from "./anchors.ts";

/** A changed file. `path` is relative to the top of the repository. */
export interface SubmittedFile extends EntryChange {
  /** The keys of both versions in the content store. */
  before_hash: string | null;
  after_hash: string | null;
  /** Set if the file belongs to a submodule or a nested repository, in which case both entries are null. */
  nested?: true;
}

/** The work with which a run completed its task. A merge takes this work, whatever the checkout holds by then. */
export interface Submission {
  run_id: string;
  task_id: string;
  diff_id: string;
  root: string;
  branch: string | null;
  /** The merge base of head_commit and the target branch at completion. */
  base_commit: string | null;
  head_commit: string | null;
  target: string | null;
  merge_commit: string | null;
  signature: string | null;
  files: SubmittedFile[];
}

export interface WorkLocation extends Pick<Submission, "branch" | "target" | "merge_commit"> {
  status: MergeStatus;
}

const UNMERGED_STATUSES: readonly MergeStatus[] = ["uncommitted", "unmerged", "missing"];

const MAX_LATER_SUBMISSIONS = 200;

export function saveSubmission(tx: Tx, submission: Submission): void {
  tx.db.insert("submissions", { ...submission, files: JSON.stringify(submission.files) });
}

/** Returns the latest submission of the task. That of a done task is returned only if it is the task's present work. */
export function findSubmission(tx: Tx, taskId: string): Submission | undefined {
  const row = tx.db.get<Omit<Submission, "files"> & { files: string }>(
    `SELECT s.* FROM submissions s JOIN tasks t ON t.id = s.task_id
     WHERE s.rowid = (SELECT max(rowid) FROM submissions WHERE task_id = ?)
       AND (t.outcome IS NOT 'done' OR t.diff_id = s.diff_id)`,
    taskId,
  );
  return row && { ...row, files: JSON.parse(row.files) };
}

/** Returns the latest submissions without a merge_commit: of `taskIds`, or by default of all the project's done tasks. */
export function listUnmergedSubmissions(tx: Tx, projectId: string, taskIds?: string[]): Submission[] {
  const ids = taskIds
    ? tx.db.values<string>(
      `SELECT DISTINCT task_id FROM submissions
       WHERE task_id IN (SELECT value FROM json_each(?)) AND merge_commit IS NULL`,
      JSON.stringify(taskIds),
    )
    : tx.db.values<string>(
      `SELECT DISTINCT task_id FROM submissions CROSS JOIN tasks t ON t.id = task_id
       WHERE merge_commit IS NULL AND t.project_id = ? AND t.state = 'done'`,
      projectId,
    );
  return ids.flatMap((id) => findSubmission(tx, id) ?? []).filter(({ merge_commit }) => !merge_commit);
}

/** Returns `submission` with the edits that later tasks in its checkout made on top of its files, if there are any. */
export function findContinuedSubmission(tx: Tx, submission: Submission): Submission | undefined {
  const files = new Map(submission.files.map((file) => [file.path, file]));
  const laterFileLists = tx.db.objects<SubmittedFile[]>(
    `SELECT files FROM submissions WHERE rowid > (SELECT rowid FROM submissions WHERE run_id = ?) AND root = ?
     ORDER BY rowid LIMIT ?`,
    ...[submission.run_id, submission.root, MAX_LATER_SUBMISSIONS],
  );
  let isContinued = false;
  for (const { path, before, after, after_hash } of laterFileLists.flat()) {
    const file = files.get(path);
    if (!file || file.after !== before) continue;
    files.set(path, { ...file, after, after_hash });
    isContinued = true;
  }
  return isContinued ? { ...submission, files: [...files.values()] } : undefined;
}

/** Returns true if run `runId` completed its task with work that has not been merged. */
export function hasUnmergedSubmission(tx: Tx, runId: string): boolean {
  return !!tx.db.get("SELECT 1 FROM submissions WHERE run_id = ? AND merge_commit IS NULL", runId);
}

/** Stores `location` on `submission`, and on its task if that is still done with this work. */
export function saveWorkLocation(
  tx: Tx,
  { run_id, task_id, diff_id }: Submission,
  { status, branch, target, merge_commit }: WorkLocation,
  signature: string | null,
): void {
  tx.db.run(
    "UPDATE submissions SET branch = ?, target = ?, merge_commit = ?, signature = ? WHERE run_id = ?",
    ...[branch, target, merge_commit, signature, run_id],
  );
  if (target && merge_commit) addMergeAnchor(tx, task_id, { target, merge_commit });
  tx.db.run(
    `UPDATE tasks SET merge_status = :status, branch = :branch, merged_commit = :merge_commit
     WHERE id = :id AND outcome = 'done' AND diff_id = :diff
       AND (merge_status IS NOT :status OR branch IS NOT :branch OR merged_commit IS NOT :merge_commit)`,
    { status, branch, merge_commit, id: task_id, diff: diff_id },
  );
}

/** Returns a commit that has the merged work of task `taskId`, according to the machine on which it was done. */
export function findMergeCommit(tx: Tx, taskId: string): string | undefined {
  return tx.db.value<string | null>("SELECT merged_commit FROM tasks WHERE id = ?", taskId) ?? undefined;
}

/** Returns the IDs of the done tasks that have work to merge, oldest first. */
export function listUnmergedTaskIds(tx: Tx, projectId: string): string[] {
  return tx.db.values<string>(
    `SELECT id FROM tasks WHERE project_id = ? AND merge_status IN (SELECT value FROM json_each(?)) AND +state = 'done'
     ORDER BY closed_at, number`,
    ...[projectId, JSON.stringify(UNMERGED_STATUSES)],
  );
}
