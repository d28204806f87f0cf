import { IstokError } from "../base/errors.ts";
import { createHint, type Hint } from "../base/hints.ts";
import { SHORT_ID_LENGTH } from "../base/ids.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import type { Tx } from "./store.ts";

export interface Page {
  limit: number;
  offset: number;
}

/** A table, the user-facing noun for its rows, and the command that lists them. */
export interface EntityKind {
  table: string;
  noun: string;
  listCommand: Hint;
}

/** Returns the full ID of the row whose full or short ID is `reference`. */
export function resolveId(tx: Tx, kind: EntityKind, reference: string): string {
  const requestedId = reference.toLowerCase();
  const column = requestedId.length === SHORT_ID_LENGTH ? `substr(id, -${SHORT_ID_LENGTH})` : "id";
  const ids = tx.db.values<string>(`SELECT id FROM ${kind.table} WHERE ${column} = ?`, requestedId);
  if (ids.length === 1) return ids[0];
  if (ids.length === 0) {
    const message = `There is no ${kind.noun} ${truncateToLine(reference, 80)}.`;
    throw new IstokError("not_found", message, createHint`See ${kind.listCommand}.`);
  }
  const message = `${reference} matches more than one ${kind.noun}: ${formatList(ids)}.`;
  throw new IstokError("invalid_argument", message, "Repeat the command with the full ID.", { candidates: ids });
}

/** Throws if `expected` is given and differs from `current`. `subject` is a name such as "Task 12". */
export function checkRevision(
  subject: string,
  current: number,
  expected: number | undefined,
  showCommand: Hint,
): void {
  if (expected === undefined || expected === current) return;
  throw new IstokError(
    "revision_conflict",
    `${subject} is at revision ${current}, not ${expected}. Nothing was changed.`,
    createHint`Read it again with ${showCommand}, then repeat the change with the revision that it shows.`,
    { expected, current },
  );
}
