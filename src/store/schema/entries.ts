import { FTS_TOKENIZER } from "../../text/tokenizer.ts";
import { buildAppendOnlyTriggers } from "./append_only.ts";
import { buildShortIdIndex } from "./short_id.ts";

/** Returns the SQL for an entry table with extra `columns`, its `_history` table and its `_search` FTS5 index. */
export function buildEntrySchema(table: string, columns: string): string {
  return `
CREATE TABLE ${table} (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project_id TEXT NOT NULL REFERENCES projects (id),
  title TEXT NOT NULL,
  kind TEXT NOT NULL,
  tags TEXT NOT NULL DEFAULT '[]',
  private INTEGER NOT NULL DEFAULT 0,
  superseded_by TEXT,
  written_by TEXT NOT NULL CHECK (written_by IN ('person', 'agent')),  -- 'person' once any person has changed it
  revision INTEGER NOT NULL DEFAULT 1,
  created_by TEXT NOT NULL,
  created_at TEXT NOT NULL,
  updated_at TEXT NOT NULL,
  deleted_at TEXT,
  ${columns.trim()},
  body TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX ${table}_by_project ON ${table} (project_id);
${buildShortIdIndex(table)}

CREATE TABLE ${table}_history (
  id TEXT PRIMARY KEY,
  project_id TEXT NOT NULL,
  entry_id TEXT NOT NULL REFERENCES ${table} (id),
  revision INTEGER NOT NULL,
  action TEXT NOT NULL,
  actor_id TEXT NOT NULL,
  actor_name TEXT NOT NULL,
  created_at TEXT NOT NULL,
  note TEXT NOT NULL DEFAULT '',
  changes TEXT NOT NULL DEFAULT '{}'  -- JSON: each changed field, with the value that it replaced
) STRICT;
CREATE INDEX ${table}_history_by_entry ON ${table}_history (entry_id, created_at);
${buildAppendOnlyTriggers(`${table}_history`)}

-- An entry's row is its seq.
CREATE VIRTUAL TABLE ${table}_search USING fts5 (
  title, body, content = '', contentless_delete = 1, tokenize = "${FTS_TOKENIZER}"
);
`;
}
