import { hasSufficientEvidence, listCheckStates } from "../../domain/evidence/check_state.ts";
import type { CheckoutState } from "../../domain/evidence/evidence.ts";
import type { Run } from "../../domain/run/runs.ts";
import { createTaskChangedError } from "../../domain/steering/format_updates.ts";
import { takeTriggeredRules } from "../context/triggered_rules.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { deliverTaskUpdates } from "./deliver_updates.ts";

/** Throws `task_changed`, once, with the undelivered updates of `run` and the rules that cover its changed files. */
export async function requireUpdatesDelivered(
  context: ServiceContext,
  run: Run,
  { inputs, changes }: CheckoutState,
  isOverridden: boolean,
): Promise<void> {
  // Failing checks are reported first.
  if (!isOverridden && !await context.read((tx) => hasSufficientEvidence(listCheckStates(tx, run, inputs)))) return;
  const { new_rules: rules } = await takeTriggeredRules(context, run, changes);
  const updates = await deliverTaskUpdates(context, run);
  if (updates.length + rules.length > 0) throw createTaskChangedError(run, updates, rules);
}
