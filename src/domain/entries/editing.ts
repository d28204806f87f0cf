import { IstokError } from "../../base/errors.ts";
import { createHint } from "../../base/hints.ts";
import { generateId, getShortId } from "../../base/ids.ts";
import type { SqlValue } from "../../store/database.ts";
import type { Tx } from "../../store/store.ts";
import { type Entry, type EntryTable, formatEntryName, getEntryById } from "./entry_table.ts";
import { recordRevision, type Revision, type RevisionAction } from "./history.ts";
import { indexEntry } from "./search.ts";

/** Inserts an entry. Fields that are `undefined` take their column default. */
export function addEntry<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  projectId: string,
  fields: Partial<Item>,
): Item {
  const id = generateId();
  tx.db.insert(entryTable.table, {
    ...toColumns(fields),
    id,
    project_id: projectId,
    written_by: tx.actor.kind,
    created_by: tx.actor.name,
    created_at: tx.now,
    updated_at: tx.now,
  });
  const entry = getEntryById(tx, entryTable, id);
  indexEntry(tx, entryTable, entry);
  recordRevision(tx, entryTable, entry, { action: "added" });
  return entry;
}

/** Applies edit as a new revision and records the previous values. Returns entry unchanged if no field differs. */
export function reviseEntry<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  entry: Item,
  edit: Partial<Item>,
  action: RevisionAction,
  note?: string,
): Item {
  const changes: Revision["changes"] = {};
  for (const [field, to] of Object.entries(edit)) {
    const from = entry[field as keyof Item];
    if (to !== undefined && JSON.stringify(to) !== JSON.stringify(from)) changes[field] = { from, to };
  }
  if (Object.keys(changes).length === 0) return entry;
  tx.db.update(entryTable.table, entry.id, {
    ...toColumns(edit),
    written_by: tx.actor.kind === "person" ? "person" : entry.written_by,
    revision: entry.revision + 1,
    updated_at: tx.now,
  });
  const revised = getEntryById(tx, entryTable, entry.id);
  indexEntry(tx, entryTable, revised);
  recordRevision(tx, entryTable, revised, { action, note, changes });
  return revised;
}

/** Throws if successor is the replaced entry or is itself superseded, which would leave no active entry. */
export function checkSuccessor<Item extends Entry>(
  entryTable: EntryTable<Item>,
  successor: Item,
  replaced?: Item,
): void {
  if (successor.id === replaced?.id) {
    const hint = createHint`Name another from ${entryTable.listCommand}.`;
    throw new IstokError(
      "invalid_argument",
      `${formatEntryName(entryTable, successor)} cannot supersede itself.`,
      hint,
    );
  }
  if (!successor.superseded_by) return;
  const message = `${formatEntryName(entryTable, successor)} is itself superseded, by ${
    getShortId(successor.superseded_by)
  }.`;
  throw new IstokError(
    "invalid_transition",
    message,
    createHint`Choose one that is not superseded, from ${entryTable.listCommand}.`,
  );
}

function toColumns(fields: object): Record<string, SqlValue> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined).map(([name, value]) => [
      name,
      Array.isArray(value) ? JSON.stringify(value) : typeof value === "boolean" ? Number(value) : value,
    ]),
  );
}
