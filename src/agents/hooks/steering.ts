import { listDeliveredKeys, recordDeliveries } from "../../domain/run/deliveries.ts";
import { getRunById } from "../../domain/run/runs.ts";
import { formatTaskUpdates } from "../../domain/steering/format_updates.ts";
import { hasTaskUpdates, takeTaskUpdates } from "../../domain/steering/task_updates.ts";
import type { ServiceContext } from "../../services/runtime/service_context.ts";
import type { Tx } from "../../store/store.ts";
import { escapeControlCharacters } from "../../text/format.ts";
import type { ConversationRun } from "./conversations.ts";

/** Returns the updates that neither the run's holder nor `recipient` was sent, and records them for `recipient`. */
export async function takeUpdateText(
  context: ServiceContext,
  { id, holder }: ConversationRun,
  recipient: string,
): Promise<string> {
  if (!await context.read((tx) => hasTaskUpdates(withHolder(tx, recipient), getRunById(tx, id)))) return "";
  return await context.write((tx) => {
    const run = getRunById(tx, id);
    recordDeliveries(withHolder(tx, recipient), id, [...listDeliveredKeys(withHolder(tx, holder), id)]);
    const updates = takeTaskUpdates(withHolder(tx, recipient), run);
    return updates.length > 0 ? escapeControlCharacters(`Istok: ${formatTaskUpdates(run.task_number, updates)}`) : "";
  });
}

function withHolder(tx: Tx, holder: string): Tx {
  return { ...tx, actor: { ...tx.actor, process: holder } };
}
