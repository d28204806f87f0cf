import { generateId } from "../../base/ids.ts";
import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import type { Entry, EntryTable } from "./entry_table.ts";

export const REVISION_ACTIONS = [
  "added",
  "updated",
  "enabled",
  "disabled",
  "reviewed",
  "promoted",
  "superseded",
  "deleted",
  "restored",
  "conflict",
] as const;
export type RevisionAction = typeof REVISION_ACTIONS[number];

/** One revision of an entry. The history is append-only. */
export interface Revision {
  id: string;
  revision: number;
  action: RevisionAction;
  actor_name: string;
  note: string;
  /** The previous and new value of each changed field. */
  changes: Record<string, { from: unknown; to: unknown }>;
  created_at: string;
}

export function recordRevision<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  entry: Item,
  { action, note = "", changes = {} }: Pick<Revision, "action"> & Partial<Pick<Revision, "note" | "changes">>,
): void {
  tx.db.insert(`${entryTable.table}_history`, {
    id: generateId(),
    project_id: entry.project_id,
    entry_id: entry.id,
    revision: entry.revision,
    action,
    actor_id: tx.actor.id,
    actor_name: tx.actor.name,
    created_at: tx.now,
    note,
    changes: JSON.stringify(changes),
  });
}

/** Returns one page of revisions in chronological order; page.offset counts back from the latest revision. */
export function listRevisions<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  entry: Item,
  page: Page,
): Revision[] {
  return tx.db.objects<Revision>(
    `SELECT json_object('id', id, 'revision', revision, 'action', action, 'actor_name', actor_name, 'note', note,
       'changes', json(changes), 'created_at', created_at)
     FROM ${entryTable.table}_history WHERE entry_id = :id
     ORDER BY created_at DESC, revision DESC LIMIT :limit OFFSET :offset`,
    { id: entry.id, ...page },
  ).reverse();
}
