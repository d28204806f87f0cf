import type { Tx } from "../../store/store.ts";
import { buildSearchText } from "../../text/tokenizer.ts";
import type { Task } from "./tasks.ts";

type SearchableFields = Pick<Task, "title" | "labels" | "description" | "acceptance_criteria" | "notes">;

/** Inserts or replaces the task with row number seq in the full-text index. */
export function indexTask(tx: Tx, seq: number, task: SearchableFields): void {
  const body = [...task.labels, task.description, task.acceptance_criteria, task.notes].join("\n");
  const sql = "INSERT OR REPLACE INTO task_search (rowid, title, body) VALUES (?, ?, ?)";
  tx.db.run(sql, BigInt(seq), buildSearchText(task.title), buildSearchText(body));
  tx.db.run("INSERT OR REPLACE INTO task_title_search (rowid, title) VALUES (?, ?)", BigInt(seq), task.title);
}

export function indexEvent(tx: Tx, seq: number, body: string): void {
  if (body) tx.db.run("INSERT INTO task_search (rowid, body) VALUES (?, ?)", BigInt(-seq), buildSearchText(body));
}
