/** A response about a run starts with what others have changed on its task since the previous one. */
import { getDispatchedTask } from "../base/dispatch_actor.ts";
import type { HintText } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import { listHeldRuns } from "../domain/run/leases.ts";
import { type Run, selectRuns } from "../domain/run/runs.ts";
import { formatTaskUpdates } from "../domain/steering/format_updates.ts";
import type { TaskUpdate } from "../domain/steering/task_updates.ts";
import type { ServiceContext } from "../services/runtime/service_context.ts";
import { deliverTaskUpdates } from "../services/steering/deliver_updates.ts";
import type { Tx } from "../store/store.ts";
import type { Tool } from "./tools/registry.ts";

/** Returns the updates of the run that the call is about, if the caller holds it, and records them as delivered. */
export async function takeUpdatesForCall(
  context: ServiceContext,
  tool: Tool,
  input: Record<string, unknown>,
): Promise<{ text: HintText; updates: TaskUpdate[] } | undefined> {
  if (!("task_id" in tool.fields || "task" in tool.fields || tool.command === "resume")) return undefined;
  const run = await context.read((tx) => findTargetRun(tx, input.run_id ?? input.task_id ?? input.task));
  const updates = run ? await deliverTaskUpdates(context, run) : [];
  return run && updates.length > 0 ? { text: formatTaskUpdates(run.task_number, updates), updates } : undefined;
}

/** Subagents can share a connection, so a call without a reference is about a run only if there is just one. */
function findTargetRun(tx: Tx, reference: unknown): Run | undefined {
  const heldRuns = getDispatchedTask()
    ? selectRuns(tx, "r.actor_id = ? AND r.status = 'running' AND r.lease_id IS NOT NULL", tx.actor.id)
    : listHeldRuns(tx);
  if (reference === undefined) return heldRuns.length === 1 ? heldRuns[0] : undefined;
  const text = String(reference).trim().replace(/^#/, "").toLowerCase();
  const matchingRuns = heldRuns.filter(({ id, task_id, task_number }) =>
    [String(task_number), task_id, id, getShortId(id), getShortId(task_id)].includes(text)
  );
  // Equal task numbers in two projects are ambiguous; `task done` then delivers the updates.
  return matchingRuns.length === 1 ? matchingRuns[0] : undefined;
}
