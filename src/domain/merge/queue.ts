import type { Tx } from "../../store/store.ts";
import { listBlockers } from "../task/relations.ts";
import { getTaskById, type Task } from "../task/tasks.ts";
import { findSubmission, listUnmergedTaskIds, type Submission } from "./submissions.ts";

export interface QueueEntry {
  task: Task;
  /** Undefined if the task was completed on another machine. */
  submission: Submission | undefined;
  /** The tasks that must merge first: unmerged or reopened blockers, and tasks whose edits this one continues. */
  prerequisites: Pick<Task, "id" | "number">[];
}

/** Returns the done tasks whose work is not merged, each after its prerequisites and otherwise oldest first. */
export function listMergeQueue(tx: Tx, projectId: string): QueueEntry[] {
  const entries = new Map<string, QueueEntry>();
  const tasksByVersion = new Map<string, Task>();
  for (const id of listUnmergedTaskIds(tx, projectId)) {
    const task = getTaskById(tx, id);
    const submission = findSubmission(tx, id);
    const files = submission?.files.filter(({ before, after }) => before !== after) ?? [];
    const blockers = listBlockers(tx, id).filter(({ state, merge_status }) =>
      state === "done" ? merge_status && merge_status !== "merged" : state !== "cancelled" && state !== "deleted"
    );
    const predecessors = files.flatMap(({ path, before }) => tasksByVersion.get(`${before} ${path}`) ?? []);
    const numbersById = new Map([...blockers, ...predecessors].map(({ id, number }) => [id, number]));
    entries.set(id, { task, submission, prerequisites: Array.from(numbersById, ([id, number]) => ({ id, number })) });
    for (const { path, after } of files) if (after) tasksByVersion.set(`${after} ${path}`, task);
  }
  return sortByPrerequisites(entries);
}

function sortByPrerequisites(entries: ReadonlyMap<string, QueueEntry>): QueueEntry[] {
  const sorted = new Set<QueueEntry>();
  const visiting = new Set<string>();
  const visit = (entry: QueueEntry | undefined): void => {
    if (!entry || sorted.has(entry)) return;
    visiting.add(entry.task.id);
    // A task can be made to wait for a later one that continues its edits. One edge of that cycle is dropped.
    entry.prerequisites = entry.prerequisites.filter(({ id }) => !visiting.has(id));
    for (const { id } of entry.prerequisites) visit(entries.get(id));
    visiting.delete(entry.task.id);
    sorted.add(entry);
  };
  entries.forEach(visit);
  return [...sorted];
}
