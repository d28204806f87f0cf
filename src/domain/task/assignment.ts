import type { Actor } from "../../base/actor.ts";
import { getMachineName } from "../../system/machine.ts";
import type { TaskSummary } from "./tasks.ts";

/** Whether the assignee of `task` is `actor`, the user whom it runs as, or this machine. */
export function isAssignedHere({ assignee }: Pick<TaskSummary, "assignee">, actor: Actor): boolean {
  const names = [actor.id, actor.name, Deno.env.get("USER"), Deno.env.get("LOGNAME"), getMachineName()];
  return !!assignee && names.some((name) => name?.toLowerCase() === assignee.toLowerCase());
}
