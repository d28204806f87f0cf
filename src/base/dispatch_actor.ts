import { getShortId } from "./ids.ts";

/** The dispatcher and its agent act under one ID for each task, so that they share that task's lease and no other. */
export const DISPATCH_ACTOR_PREFIX = "dispatch:";

export function formatDispatchActorId(taskId: string): string {
  return DISPATCH_ACTOR_PREFIX + getShortId(taskId);
}

export function isDispatchActor(actor: { id: string }): boolean {
  return actor.id.startsWith(DISPATCH_ACTOR_PREFIX);
}

export function isDispatchedRun(run: { actor_id: string }): boolean {
  return isDispatchActor({ id: run.actor_id });
}

/** Returns the task number in ISTOK_TASK, which is set if this process belongs to a dispatched agent. */
export function getDispatchedTask(): string | undefined {
  return Deno.env.get("ISTOK_TASK") || undefined;
}
