import type { Tx } from "../../store/store.ts";
import { listTasks, type TaskFilter } from "../task/listing.ts";
import { findTaskMatches, listMatchedTasks } from "../task/matching.ts";
import { TASK_STATES, type TaskState } from "../task/tasks.ts";
import { buildTaskCard, type TaskCard } from "./task_cards.ts";

export interface TaskGroup {
  state: TaskState;
  tasks: TaskCard[];
  total: number;
}

/** Returns up to limit tasks per state, in list order, or by relevance if query is given. */
export function listTaskGroups(
  tx: Tx,
  projectId: string,
  filter: TaskFilter,
  limit: number,
  query?: string,
): TaskGroup[] {
  const matchesByState = query
    ? Map.groupBy(findTaskMatches(tx, [projectId], query, filter), ({ state }) => state)
    : undefined;
  return (filter.states ?? TASK_STATES).map((state) => {
    const page = { limit, offset: 0 };
    const { tasks, total } = matchesByState
      ? listMatchedTasks(tx, matchesByState.get(state) ?? [], page)
      : listTasks(tx, projectId, { ...filter, states: [state] }, page);
    return { state, tasks: tasks.map((task) => buildTaskCard(tx, task)), total };
  });
}
