import type { Actor, Role } from "../../base/actor.ts";
import { requireRole } from "../../base/authorization.ts";
import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { checkRevision, type Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { reviseEntry } from "./editing.ts";
import {
  type Entry,
  type EntryTable,
  findAnyEntry,
  findEntry,
  formatEntryName,
  formatShowCommand,
} from "./entry_table.ts";

export const UNLIMITED_PAGE: Page = { limit: Infinity, offset: 0 };

/** Identifies the entry to change. `note` is recorded in its history. */
export interface EntryTarget {
  id: string;
  expected_revision?: number;
  note?: string;
}

/** Finds the entry `id`. Throws if `role` may not change it. */
export function findEditableEntry<Item extends Entry>(
  tx: Tx,
  role: Role,
  entryTable: EntryTable<Item>,
  projectId: string,
  { id, expected_revision }: EntryTarget,
): Item {
  return requireEditPermission(role, entryTable, findEntry(tx, entryTable, projectId, id, expected_revision));
}

/** Soft-deletes the entry `id`, or restores it if `deleted` is false. */
export function setDeleted<Item extends Entry>(
  tx: Tx,
  role: Role,
  entryTable: EntryTable<Item>,
  projectId: string,
  { id, expected_revision, note }: EntryTarget,
  deleted: boolean,
): Item {
  const entry = requireEditPermission(role, entryTable, findAnyEntry(tx, entryTable, projectId, id));
  checkRevision(
    formatEntryName(entryTable, entry),
    entry.revision,
    expected_revision,
    formatShowCommand(entryTable, entry),
  );
  const edit = { deleted_at: deleted ? entry.deleted_at ?? tx.now : null } as Partial<Item>;
  return reviseEntry(tx, entryTable, entry, edit, deleted ? "deleted" : "restored", note);
}

/** Merges `cleared`, then `inputValues`, into one edit. Replacing text requires `expected_revision`. */
export function buildEntryUpdate<Item extends Entry>(
  entryTable: EntryTable<Item>,
  entry: Item,
  { expected_revision }: EntryTarget,
  cleared: Partial<Item>[],
  inputValues: Partial<Item>,
): Partial<Item> {
  const edit = Object.assign(
    {},
    ...cleared,
    Object.fromEntries(Object.entries(inputValues).filter(([, value]) => value !== undefined)),
  );
  if (expected_revision !== undefined || !["title", "summary", "body"].some((field) => field in edit)) return edit;
  throw new UsageError(
    `${formatEntryName(entryTable, entry)} was not changed: replacing its text requires expected_revision.`,
    createHint`It is at revision ${entry.revision}: check it with ${formatShowCommand(entryTable, entry)}, then add ${
      citeArgument("expected_revision")
    }.`,
    { field: "expected_revision" },
  );
}

/** Private entries are omitted from lists returned to agents. */
export function canListPrivate(actor: Actor): boolean {
  return actor.kind === "person";
}

/** Returns `entry`. Requires the supervisor role if a person wrote it or it has been reviewed. */
function requireEditPermission<Item extends Entry>(
  role: Role,
  entryTable: EntryTable<Item>,
  entry: Item,
): Item {
  if (entry.written_by === "person") {
    requireRole(role, "supervisor", `change a ${entryTable.noun} that a person wrote`);
  }
  if ("reviewed_at" in entry && entry.reviewed_at) {
    requireRole(role, "supervisor", "change reviewed knowledge; it can add a new draft");
  }
  return entry;
}
