/** Rules and knowledge whose text arrived by sync or import reach a dispatched agent only once the user accepts them. */
import { IstokError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";
import { DELIVERABLE_SQL as DELIVERABLE_RECORD_SQL } from "../context/records.ts";
import { DELIVERABLE_SQL as DELIVERABLE_KNOWLEDGE_SQL } from "../knowledge/selection.ts";

export interface WithheldEntry {
  /** The command group that shows it. */
  type: "context" | "knowledge";
  id: string;
  title: string;
}

const TABLES = { context: "records", knowledge: "knowledge" } as const;

/** Returns the entries that any other agent could be given, records first and in order of importance. */
export function listWithheldEntries(tx: Tx, projectId: string): WithheldEntry[] {
  const condition = "e.project_id = :project AND e.has_external_text";
  return [
    ...tx.db.all<WithheldEntry>(
      `SELECT 'context' AS type, id, title FROM records e WHERE ${condition} AND ${DELIVERABLE_RECORD_SQL}
       ORDER BY delivery != 'always', priority, id`,
      { project: projectId, now: tx.now },
    ),
    ...tx.db.all<WithheldEntry>(
      `SELECT 'knowledge' AS type, id, title FROM knowledge e WHERE ${condition} AND ${DELIVERABLE_KNOWLEDGE_SQL}
       ORDER BY id`,
      { project: projectId },
    ),
  ];
}

/** Returns the withheld entries that `references` name: IDs, or `all`. One that needs no acceptance is no error. */
export function findWithheldEntries(tx: Tx, projectId: string, references: string[]): WithheldEntry[] {
  const entries = listWithheldEntries(tx, projectId);
  if (references.includes("all")) return entries;
  const ids = Object.values(TABLES).flatMap((table) =>
    tx.db.values<string>(`SELECT id FROM ${table} WHERE project_id = ?`, projectId)
  );
  const acceptedIds = new Set(references.flatMap((reference) => {
    const matches = ids.filter((id) => [id, getShortId(id)].includes(reference.toLowerCase()));
    if (matches.length > 0) return matches;
    const message = `There is no record or knowledge item ${truncateToLine(reference, 80)} to accept.`;
    throw new IstokError(
      "not_found",
      message,
      createHint`Add ${citeArgument("dry_run")} and omit ${citeArgument("accept")} to list those that are withheld.`,
    );
  }));
  return entries.filter(({ id }) => acceptedIds.has(id));
}

/** It holds on this machine until text from elsewhere changes the entry again. */
export function acceptEntries(tx: Tx, entries: WithheldEntry[]): void {
  for (const { type, id } of entries) tx.db.update(TABLES[type], id, { has_external_text: 0 });
}
