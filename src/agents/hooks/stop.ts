import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { listOpenRunIds } from "./conversations.ts";
import type { HookInput } from "./input.ts";

/** Blocks the agent from stopping, once per fingerprint, if it has unvalidated changes and no handoff. */
export default async function handleStop(context: OperationContext, input: HookInput): Promise<string> {
  if (input.stop_hook_active) return "";
  const runIds = await context.read((tx) => listOpenRunIds(tx, input.session_id));
  if (runIds.length === 0) return "";
  const { createReminder } = await import("./reminder.ts");
  const { checkout } = await context.resolveCheckout();
  const reminders: string[] = [];
  for (const id of runIds) reminders.push(await createReminder(context, id, checkout));
  return reminders.filter(Boolean).join("\n\n");
}
