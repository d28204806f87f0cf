import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import type { Tx } from "../../store/store.ts";
import { recordEvent } from "./events.ts";
import { refreshState } from "./state.ts";
import { isClosed, selectTasks, type TaskSummary } from "./tasks.ts";

const UNDELETED_BY_NUMBER_SQL = "AND t.deleted_at IS NULL ORDER BY t.number";

export function listBlockers(tx: Tx, taskId: string): TaskSummary[] {
  return selectTasks(
    tx,
    `WHERE t.id IN (SELECT blocker_id FROM dependencies WHERE task_id = ?) ${UNDELETED_BY_NUMBER_SQL}`,
    taskId,
  );
}

export function listOpenBlockers(tx: Tx, taskId: string): TaskSummary[] {
  return listBlockers(tx, taskId).filter((blocker) => !isClosed(blocker));
}

export function listDependents(tx: Tx, taskId: string): TaskSummary[] {
  return selectTasks(
    tx,
    `WHERE t.id IN (SELECT task_id FROM dependencies WHERE blocker_id = ?) ${UNDELETED_BY_NUMBER_SQL}`,
    taskId,
  );
}

export function listChildren(tx: Tx, taskId: string): TaskSummary[] {
  return selectTasks(tx, `WHERE t.parent_id = ? ${UNDELETED_BY_NUMBER_SQL}`, taskId);
}

/** Adds a dependency of `task` on `blocker`. Returns false if it already exists. */
export function addDependency(tx: Tx, task: TaskSummary, blocker: TaskSummary): boolean {
  // Searching from task terminates immediately for a new task, which has no dependents.
  const pathIds = findShortestPath(tx, task.id, blocker.id, "SELECT task_id FROM dependencies WHERE blocker_id = ?");
  if (pathIds) throw createCycleError(tx, `Task ${task.number} cannot wait for task ${blocker.number}`, pathIds);
  if (!tx.db.run("INSERT OR IGNORE INTO dependencies VALUES (?, ?)", task.id, blocker.id).changes) return false;
  recordEvent(tx, task.id, { kind: "dependency_added", data: { blocker: blocker.number } });
  refreshState(tx, task.id);
  return true;
}

export function removeDependency(tx: Tx, task: TaskSummary, blocker: TaskSummary): void {
  if (!tx.db.run("DELETE FROM dependencies WHERE task_id = ? AND blocker_id = ?", task.id, blocker.id).changes) {
    const hint = createHint`See its blockers with ${citeCommand("task show", { task_id: task.number })}.`;
    throw new IstokError("not_found", `Task ${task.number} does not wait for task ${blocker.number}.`, hint);
  }
  recordEvent(tx, task.id, { kind: "dependency_removed", data: { blocker: blocker.number } });
  refreshState(tx, task.id);
}

export function assertNoParentCycle(tx: Tx, task: TaskSummary, parent: TaskSummary): void {
  const pathIds = findShortestPath(tx, task.id, parent.id, "SELECT id FROM tasks WHERE parent_id = ?");
  if (pathIds) throw createCycleError(tx, `Task ${task.number} cannot be part of task ${parent.number}`, pathIds);
}

/** Returns the shortest path of task IDs from target back to start. neighborSql selects a task's neighbors. */
function findShortestPath(tx: Tx, start: string, target: string, neighborSql: string): string[] | undefined {
  const predecessors = new Map<string, string | undefined>([[start, undefined]]);
  for (const id of predecessors.keys()) {
    if (id === target) break;
    for (const next of tx.db.values<string>(neighborSql, id)) if (!predecessors.has(next)) predecessors.set(next, id);
  }
  if (!predecessors.has(target)) return undefined;
  const pathIds = [];
  for (let id: string | undefined = target; id; id = predecessors.get(id)) pathIds.push(id);
  return pathIds;
}

function createCycleError(tx: Tx, messagePrefix: string, pathIds: string[]): IstokError {
  const numbers = pathIds.map((id) => tx.db.value<number>("SELECT number FROM tasks WHERE id = ?", id)!);
  const path = [numbers.at(-1)!, ...numbers];
  return new IstokError(
    "dependency_cycle",
    `${messagePrefix}: that would close the cycle ${path.map((number) => `#${number}`).join(" → ")}.`,
    createHint`See the links with ${citeCommand("task show", { task_id: path[1] })}, and remove one of them first.`,
    { path },
  );
}
