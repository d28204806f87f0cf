import type { Project } from "../../domain/project/projects.ts";
import { findTask, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Identifies the task to change, by its number or ID. */
export interface TaskTarget {
  task_id: string;
  expected_revision?: number;
}

/** Calls `applyChange` on the task `task_id`, in one transaction. */
export async function changeTask(
  context: ServiceContext,
  project: Project,
  { task_id, expected_revision }: TaskTarget,
  applyChange: (tx: Tx, task: Task) => Task,
): Promise<{ task: Task }> {
  return { task: await context.write((tx) => applyChange(tx, findTask(tx, project.id, task_id, expected_revision))) };
}
