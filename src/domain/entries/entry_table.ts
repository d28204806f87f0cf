import type { Actor } from "../../base/actor.ts";
import { isDispatchActor } from "../../base/dispatch_actor.ts";
import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint, type Hint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { checkRevision, type EntityKind, resolveId } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";

/** The fields common to context records and knowledge items. */
export interface Entry {
  id: string;
  project_id: string;
  title: string;
  kind: string;
  body: string;
  tags: string[];
  /** Delivered only by ID, hidden from agents' lists and searches, and never exported. */
  private: boolean;
  superseded_by: string | null;
  /** `person` once any person has changed it. */
  written_by: Actor["kind"];
  bytes: number;
  revision: number;
  created_by: string;
  created_at: string;
  updated_at: string;
  deleted_at: string | null;
}

/** Describes the table of one entry type. In its SQL, `e` is the entry row and `:now` is the transaction time. */
export interface EntryTable<Item extends Entry> extends EntityKind {
  /** The CLI command group for this entry type. */
  command: "context" | "knowledge";
  /** Arguments of `json_object` for the fields that an `Entry` lacks. */
  fields: string;
  /** SQL expression for the status that lists filter by. */
  status: string;
  /** SQL expressions for the other values that lists filter by and that are not stored. */
  computedColumns?: Record<string, string>;
  /** SQL ORDER BY terms for lists. */
  order: string;
  /** SQL expression for the entry's full text. */
  text: string;
  /** Returns the text to index in addition to the title, tags and body. */
  getKeywords(item: Item): string[];
}

const ENTRY_FIELDS = `'id', e.id, 'project_id', e.project_id, 'title', e.title, 'kind', e.kind, 'body', e.body,
  'tags', json(e.tags), 'private', json(iif(e.private, 'true', 'false')), 'superseded_by', e.superseded_by,
  'written_by', e.written_by, 'bytes', e.bytes, 'revision', e.revision, 'created_by', e.created_by,
  'created_at', e.created_at, 'updated_at', e.updated_at, 'deleted_at', e.deleted_at`;

/** Returns the SQL condition for the entries that tx.actor may be sent. See `listWithheldEntries`. */
export function buildAcceptedCondition({ actor }: Tx): string {
  return isDispatchActor(actor) ? "NOT e.has_external_text" : "1";
}

/** Returns the entries selected by `clauses`, the SQL after FROM. */
export function selectEntries<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  clauses: string,
  parameters: Record<string, string | number>,
): Item[] {
  const fields = `${ENTRY_FIELDS}, 'status', ${entryTable.status}, ${entryTable.fields}`;
  return tx.db.objects(`SELECT json_object(${fields}) FROM ${entryTable.table} e ${clauses}`, {
    now: tx.now,
    ...parameters,
  });
}

/** Returns the entries with these row numbers, in the order of seqs. */
export function listEntriesBySeq<Item extends Entry>(tx: Tx, entryTable: EntryTable<Item>, seqs: number[]): Item[] {
  const clauses = "JOIN json_each(:seqs) wanted ON wanted.value = e.seq ORDER BY wanted.key";
  return selectEntries(tx, entryTable, clauses, { seqs: JSON.stringify(seqs) });
}

export function getEntryById<Item extends Entry>(tx: Tx, entryTable: EntryTable<Item>, id: string): Item {
  return selectEntries(tx, entryTable, "WHERE e.id = :id", { id })[0];
}

/** Returns the project's entry identified by reference, even if it is deleted. */
export function findAnyEntry<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  projectId: string,
  reference: string,
): Item {
  const entry = getEntryById(tx, entryTable, resolveId(tx, entryTable, reference));
  if (!tx.db.get(`SELECT 1 FROM ${entryTable.table} e WHERE id = ? AND ${buildAcceptedCondition(tx)}`, entry.id)) {
    const message = `${
      formatEntryName(entryTable, entry)
    } is withheld from dispatched agents: its text came from others.`;
    throw new IstokError("forbidden", message, "Go on without it.");
  }
  if (entry.project_id === projectId) return entry;
  throw new IstokError(
    "not_found",
    `${formatEntryName(entryTable, entry)} is not in this project.`,
    createHint`See ${entryTable.listCommand}.`,
  );
}

/** Like `findAnyEntry`, but throws if the entry is deleted or its revision is not `expectedRevision`. */
export function findEntry<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  projectId: string,
  reference: string,
  expectedRevision?: number,
): Item {
  const entry = findAnyEntry(tx, entryTable, projectId, reference);
  if (entry.deleted_at) {
    const hint = createHint`Restore it with ${
      citeCommand(`${entryTable.command} restore`, { id: getShortId(entry.id) })
    }.`;
    throw new IstokError("not_found", `${formatEntryName(entryTable, entry)} was deleted.`, hint);
  }
  checkRevision(
    formatEntryName(entryTable, entry),
    entry.revision,
    expectedRevision,
    formatShowCommand(entryTable, entry),
  );
  return entry;
}

/** Returns a capitalized name such as `Record 1f3a9c2e`. */
export function formatEntryName({ noun }: EntityKind, { id }: Pick<Entry, "id">): string {
  return `${noun[0].toUpperCase()}${noun.slice(1)} ${getShortId(id)}`;
}

export function formatShowCommand(
  { command }: Pick<EntryTable<Entry>, "command">,
  { id }: Pick<Entry, "id">,
): Hint {
  return citeCommand(`${command} show`, { id: getShortId(id) });
}

/** Returns a label such as `1f3a9c2e "Use pnpm"`. */
export function formatEntryLabel({ id, title }: Pick<Entry, "id" | "title">): string {
  return `${getShortId(id)} "${truncateToLine(title, 60)}"`;
}
