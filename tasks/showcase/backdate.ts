import { DatabaseSync } from "node:sqlite";
import { DAY, MINUTE } from "../../src/base/time.ts";

const SPAN_MS = 3 * DAY;
const TIMESTAMP_COLUMNS = {
  tasks: ["created_at", "updated_at", "closed_at"],
  events: ["created_at"],
  runs: ["started_at", "ended_at", "expires_at"],
  validations: ["created_at"],
  records: ["created_at", "updated_at"],
  records_history: ["created_at"],
  knowledge: ["created_at", "updated_at"],
  knowledge_history: ["created_at"],
};

/**
 * Spreads the scenario's timestamps over SPAN_MS, preserving their order. Use it only on a temporary database: it
 * rewrites history.
 */
export function backdateScenario(database: string): void {
  using db = new DatabaseSync(database);
  const now = Date.now();
  const startTime = Date.parse(db.prepare("SELECT min(created_at) AS at FROM projects").get()!.at as string);
  db.function("backdate", (time) => {
    const fraction = (now - Date.parse(time as string)) / (now - startTime);
    return fraction > 0 ? new Date(now - MINUTE * (SPAN_MS / MINUTE) ** fraction).toISOString() : time;
  });
  for (const [table, columns] of Object.entries(TIMESTAMP_COLUMNS)) {
    db.exec(`DROP TRIGGER IF EXISTS ${table}_stay`);
    db.exec(`UPDATE ${table} SET ${columns.map((column) => `${column} = backdate(${column})`).join(", ")}`);
  }
}
