/** What others have changed about a task while its run is open. Each change is delivered to the run's holder once. */
import { isDispatchedRun } from "../../base/dispatch_actor.ts";
import type { Tx } from "../../store/store.ts";
import { listAlwaysRecords } from "../context/records.ts";
import type { DeliveredRecord } from "../context/selection.ts";
import { getRecordKey, listDeliveredKeys, recordDeliveries } from "../run/deliveries.ts";
import type { Run } from "../run/runs.ts";
import { findSnapshot } from "../run/snapshots.ts";
import type { TaskEvent } from "../task/events.ts";
import { getTaskById } from "../task/tasks.ts";

export interface TaskUpdate {
  kind: "comment" | "blocked" | "title" | "description" | "acceptance_criteria" | "rule" | "withheld";
  actor_name: string;
  /** The comment, the reason, the field's current value, or the rule's title and body. */
  text: string;
}

interface PendingUpdate extends TaskUpdate {
  deliveryKey: string;
}

const TEXT_FIELDS = ["title", "description", "acceptance_criteria"] as const;
const WITHHELD_UPDATE: PendingUpdate = {
  kind: "withheld",
  actor_name: "Istok",
  text: "Stop working now, and exit. Your edits are kept until the user has read that text and selects the task.",
  deliveryKey: "withheld",
};

export function hasTaskUpdates(tx: Tx, run: Run): boolean {
  return listPendingUpdates(tx, run).length > 0;
}

/** Returns the updates that tx.actor has not been sent, and records them as sent. A field appears at most once. */
export function takeTaskUpdates(tx: Tx, run: Run): TaskUpdate[] {
  const updates = listPendingUpdates(tx, run);
  recordDeliveries(tx, run.id, updates.map(({ deliveryKey }) => deliveryKey));
  const lastIndexes = new Map(updates.map(({ kind }, index) => [kind, index]));
  return updates
    .filter(({ kind }, index) => kind === "comment" || kind === "rule" || lastIndexes.get(kind) === index)
    .map(({ deliveryKey: _key, ...update }) => update);
}

function listPendingUpdates(tx: Tx, run: Run): PendingUpdate[] {
  // It stays pending, so that the task cannot be completed without the text.
  if (hasWithheldText(tx, run)) return [WITHHELD_UPDATE];
  const updates = [...listEventUpdates(tx, run), ...listRuleUpdates(tx, run)];
  if (updates.length === 0) return [];
  const deliveredKeys = listDeliveredKeys(tx, run.id);
  return updates.filter(({ deliveryKey }) => !deliveredKeys.has(deliveryKey));
}

/** Whether text from others has arrived in a dispatched task that the user did not select. */
function hasWithheldText(tx: Tx, run: Run): boolean {
  return isDispatchedRun(run) && !!tx.db.value(
    `SELECT t.has_external_text AND NOT a.is_selected FROM dispatch_attempts a JOIN tasks t ON t.id = a.task_id
     WHERE a.task_id = ? AND a.run_id = ? ORDER BY a.rowid DESC LIMIT 1`,
    run.task_id,
    run.id,
  );
}

/** The holder's own comments and edits are linked to its run. `seq` orders events whatever the clocks say. */
function listEventUpdates(tx: Tx, run: Run): PendingUpdate[] {
  const events = tx.db.objects<Pick<TaskEvent, "id" | "kind" | "actor_name" | "body" | "data">>(
    `SELECT json_object('id', id, 'kind', kind, 'actor_name', actor_name, 'body', body, 'data', json(data)) FROM events
     WHERE task_id = :task AND run_id IS NOT :run
       AND (kind IN ('comment', 'updated') OR (kind = 'blocked' AND actor_id <> :actor))
       AND seq > (SELECT min(seq) FROM events WHERE task_id = :task AND run_id = :run)
     ORDER BY seq`,
    { task: run.task_id, run: run.id, actor: run.actor_id },
  );
  if (events.length === 0) return [];
  const task = getTaskById(tx, run.task_id);
  return events.flatMap(({ id, kind, actor_name, body, data }): PendingUpdate[] => {
    const common = { actor_name, deliveryKey: `event:${id}` };
    if (kind === "comment") return [{ ...common, kind, text: body }];
    if (kind === "blocked") return task.state === "blocked" ? [{ ...common, kind, text: body }] : [];
    return TEXT_FIELDS.filter((field) => data.changes?.[field]).map((field) => ({
      ...common,
      kind: field,
      text: task[field],
    }));
  });
}

function listRuleUpdates(tx: Tx, run: Run): PendingUpdate[] {
  const rules = listAlwaysRecords(tx, run.project_id);
  if (rules.length === 0) return [];
  const snapshot = findSnapshot<{ records: DeliveredRecord[] }>(tx, run.id);
  const claimedKeys = new Set(snapshot?.records.map(getRecordKey));
  // A run that `task done` opened has no snapshot, so only the rules written since then are new to it.
  const newRules = rules.filter((rule) =>
    snapshot ? !claimedKeys.has(getRecordKey(rule)) : rule.updated_at > run.started_at
  );
  return newRules.flatMap((rule): PendingUpdate[] => {
    const author = tx.db.get<{ actor_id: string; actor_name: string }>(
      "SELECT actor_id, actor_name FROM records_history WHERE entry_id = ? ORDER BY rowid DESC LIMIT 1",
      rule.id,
    );
    if (author?.actor_id === run.actor_id) return [];
    const text = `${rule.title}\n${rule.body}`.trim();
    return [{ kind: "rule", actor_name: author?.actor_name ?? rule.created_by, text, deliveryKey: getRecordKey(rule) }];
  });
}
