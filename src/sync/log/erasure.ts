import { rebuildSearchIndexes } from "../../domain/erasure/search_indexes.ts";
import { withMutableTable } from "../../store/mutable_table.ts";
import type { Tx } from "../../store/store.ts";
import { MASK } from "../../text/secrets/spans.ts";
import { MIN_SECRET_LENGTH } from "../../text/secrets/values.ts";
import { getSharedTable } from "../rows/shared_tables.ts";
import { isJsonEqual } from "../rows/table.ts";
import { captureRow } from "./capture.ts";
import type { Change } from "./change.ts";
import { ProjectLog } from "./project_log.ts";
import { mapStrings } from "./shared_values.ts";

/**
 * Applies `erase` to every text in the change log, and returns the number of altered changes. The next sync replaces
 * the remote's history with the altered log, and the other machines then alter their rows.
 */
export function eraseFromLog(tx: Tx, erase: (text: string) => string): number {
  captureAffectedEvents(tx, erase);
  const erasedChanges: [seq: number, projectId: string, change: Change][] = [];
  const statement = tx.db.prepareStatement("SELECT seq, project_id, content FROM sync_changes");
  for (const { seq, project_id, content } of statement.iterate()) {
    const change: Change = JSON.parse(String(content));
    const texts = { values: change.values, added: change.added, displaced: change.displaced };
    const erasedTexts = mapStrings(texts, erase);
    if (isJsonEqual(texts, erasedTexts)) continue;
    const erasures = (change.erasures ?? 0) + 1;
    erasedChanges.push([Number(seq), String(project_id), { ...change, ...erasedTexts, erasures }]);
  }
  for (const [seq, projectId, change] of erasedChanges) {
    tx.db.run("UPDATE sync_changes SET content = ? WHERE seq = ?", JSON.stringify(change), seq);
    new ProjectLog(tx, projectId).requestRewrite();
  }
  return erasedChanges.length;
}

/** An event that was exchanged without a log needs one now, so that the next bundle erases its copies too. */
function captureAffectedEvents(tx: Tx, erase: (text: string) => string): void {
  const table = getSharedTable("events");
  const sql = "SELECT DISTINCT project_id FROM sync_changes EXCEPT SELECT project_id FROM sync_remotes";
  for (const log of tx.db.values<string>(sql).map((projectId) => new ProjectLog(tx, projectId))) {
    for (const [rowId, row] of log.listRows(table)) {
      const texts = [row.body, row.data];
      if (!isJsonEqual(texts, mapStrings(texts, erase))) captureRow(log, table, rowId, row);
    }
  }
}

/** Whether `incoming` replaces `stored`, another version of the same change. */
export function isNewerErasure(incoming: Change, stored: Change): boolean {
  const [incomingCount, storedCount] = [incoming.erasures ?? 0, stored.erasures ?? 0];
  if (incomingCount !== storedCount) return incomingCount > storedCount;
  return incomingCount > 0 && JSON.stringify(incoming.values) > JSON.stringify(stored.values);
}

/** Returns the texts of `stored` that are masked in `incoming`, a newer erasure of it. */
export function listErasedTexts(stored: Change, incoming: Change): string[] {
  const [storedTexts, incomingTexts] = [stored, incoming].map(({ values, added, displaced }) => {
    const texts: string[] = [];
    mapStrings([values, added, displaced], (text) => (texts.push(text), text));
    return texts;
  });
  return storedTexts.flatMap((text, index) => {
    const [prefix, ...parts] = incomingTexts[index]?.split(MASK) ?? [""];
    const erased: string[] = [];
    let offset = text.startsWith(prefix) ? prefix.length : Infinity;
    for (const [partIndex, part] of parts.entries()) {
      const end = partIndex === parts.length - 1 ? text.length - part.length : text.indexOf(part, offset + 1);
      if (end <= offset || !text.startsWith(part, end)) break;
      erased.push(text.slice(offset, end));
      offset = end + part.length;
    }
    return erased.filter((secret) => secret.length >= MIN_SECRET_LENGTH && !secret.includes(MASK));
  });
}

/**
 * Erases the copies of `secrets` that this machine derived from the project's shared text: in snapshots, search indexes
 * and free pages. Another machine's erasure does not reach other projects, private items or logs.
 */
export function eraseDerivedCopies({ tx, projectId }: ProjectLog, secrets: ReadonlySet<string>): void {
  withMutableTable(tx.db, "snapshots", () => {
    for (const secret of secrets) {
      const snapshots = tx.db.all<{ run_id: string; content: string }>(
        "SELECT run_id, content FROM snapshots JOIN runs ON id = run_id WHERE project_id = ? AND instr(content, ?)",
        projectId,
        JSON.stringify(secret).slice(1, -1),
      );
      for (const { run_id, content } of snapshots) {
        const erased = mapStrings(JSON.parse(content), (text) => text.replaceAll(secret, MASK));
        tx.db.run("UPDATE snapshots SET content = ? WHERE run_id = ?", JSON.stringify(erased), run_id);
      }
    }
  });
  rebuildSearchIndexes(tx);
  tx.db.needsVacuum = true;
}
