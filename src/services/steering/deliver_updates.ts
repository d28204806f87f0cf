import type { Run } from "../../domain/run/runs.ts";
import { hasTaskUpdates, takeTaskUpdates, type TaskUpdate } from "../../domain/steering/task_updates.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Returns the undelivered updates of run, which the caller must then send. It writes only if there are any. */
export async function deliverTaskUpdates(context: ServiceContext, run: Run): Promise<TaskUpdate[]> {
  if (!context.hasWaitingRequest || !await context.read((tx) => hasTaskUpdates(tx, run))) return [];
  return await context.write((tx) => takeTaskUpdates(tx, run));
}
