import { SHORT_ID_LENGTH } from "../../base/ids.ts";

/** Returns the SQL for an index on the short IDs of `table`. */
export function buildShortIdIndex(table: string): string {
  return `CREATE INDEX ${table}_by_short_id ON ${table} (substr(id, -${SHORT_ID_LENGTH}));`;
}
