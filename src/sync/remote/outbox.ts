import { getErrorMessage, IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import type { Tx } from "../../store/store.ts";
import { captureChanges } from "../log/capture.ts";
import { type Change, validateChange } from "../log/change.ts";
import { ProjectLog } from "../log/project_log.ts";
import { isTracked, updateTracking } from "../log/tracking.ts";
import { ENTRY_TABLES } from "../rows/entries.ts";

/** Changes to push. */
export interface Outbox {
  /** The JSON of each change, in the order of the log. */
  lines: string[];
  /** The position of the last change in the log. */
  lastSeq: number;
}

/** Captures the writes of a synced project. It compares every row if the triggers have yet to be created. */
export function captureSyncedChanges(log: ProjectLog): void {
  const { tx, projectId } = log;
  if (isTracked(tx, projectId)) return captureChanges(log);
  // The triggers are shared, so every synced project may have untracked writes.
  updateTracking(tx);
  for (const id of tx.db.values<string>("SELECT project_id FROM sync_remotes")) {
    captureChanges(new ProjectLog(tx, id), { isFull: true });
  }
}

/** Returns the changes that the remote lacks, or with `includesPublished` the entire log. */
export function loadOutbox(log: ProjectLog, includesPublished: boolean): Outbox {
  const { tx, projectId } = log;
  captureSyncedChanges(log);
  dropPrivateChanges(tx, projectId);
  const rows = tx.db.all<{ seq: number; content: string }>(
    `SELECT seq, content FROM sync_changes WHERE project_id = ? ${
      includesPublished ? "" : "AND published = 0"
    } ORDER BY seq`,
    projectId,
  );
  for (const { content } of rows) requireValidChange(JSON.parse(content));
  return { lines: rows.map(({ content }) => content), lastSeq: rows.at(-1)?.seq ?? 0 };
}

export function markPublished({ tx, projectId }: ProjectLog, { lastSeq }: Outbox): void {
  tx.db.run(
    "UPDATE sync_changes SET published = 1 WHERE project_id = ? AND published = 0 AND seq <= ?",
    projectId,
    lastSeq,
  );
}

export function markUnpublished({ tx, projectId }: ProjectLog): void {
  tx.db.run("UPDATE sync_changes SET published = 0 WHERE project_id = ? AND published = 1", projectId);
}

/** An entry may have become private after its changes were captured. */
function dropPrivateChanges(tx: Tx, projectId: string): void {
  for (const { entries, history } of Object.values(ENTRY_TABLES)) {
    tx.db.run(
      `DELETE FROM sync_changes WHERE project_id = ? AND published = 0 AND CASE table_name
         WHEN '${entries.name}' THEN (SELECT private FROM ${entries.name} WHERE id = row_id)
         WHEN '${history.name}' THEN
           (SELECT private FROM ${history.name} h JOIN ${entries.name} e ON e.id = entry_id WHERE h.id = row_id) END`,
      projectId,
    );
  }
}

/** A change that other machines would reject must not reach the remote, where it would stop them all. */
function requireValidChange(change: Change): void {
  try {
    validateChange(change);
  } catch (error) {
    throw new IstokError(
      "internal_error",
      `Cannot send a change of ${change.table} ${change.row}: ${getErrorMessage(error)}. Nothing was sent.`,
      createHint`Report this. Meanwhile ${citeCommand("sync disable")} lets you work without the remote.`,
    );
  }
}
