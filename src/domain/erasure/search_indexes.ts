import { RECORD_TABLE } from "../context/records.ts";
import { reindexEntry } from "../entries/search.ts";
import { KNOWLEDGE_TABLE } from "../knowledge/items.ts";
import { indexEvent, indexTask } from "../task/search.ts";
import type { Tx } from "../../store/store.ts";

/** The indexes keep the words of replaced text until their segments merge, and have no content to rebuild from. */
export function rebuildSearchIndexes(tx: Tx): void {
  for (const table of tx.db.values<string>("SELECT name FROM pragma_table_list WHERE type = 'virtual'")) {
    tx.db.run(`INSERT INTO "${table}" ("${table}") VALUES ('delete-all')`);
  }
  // FTS5 is fastest with ascending row IDs, and an event's is its seq negated.
  for (
    const { seq, body } of tx.db.all<{ seq: number; body: string }>("SELECT seq, body FROM events ORDER BY seq DESC")
  ) {
    indexEvent(tx, seq, body);
  }
  type TaskRow = { seq: number } & Record<"title" | "labels" | "description" | "acceptance_criteria" | "notes", string>;
  for (
    const task of tx.db.all<TaskRow>("SELECT seq, title, labels, description, acceptance_criteria, notes FROM tasks")
  ) {
    indexTask(tx, task.seq, { ...task, labels: JSON.parse(task.labels) });
  }
  for (const id of tx.db.values<string>("SELECT id FROM records ORDER BY seq")) reindexEntry(tx, RECORD_TABLE, id);
  for (const id of tx.db.values<string>("SELECT id FROM knowledge ORDER BY seq")) reindexEntry(tx, KNOWLEDGE_TABLE, id);
}
