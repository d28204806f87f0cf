/** Both tables are local: they are not exported or synced. */
export const WEB_TABLES = `
-- The Idempotency-Key of each recent HTTP write, inserted in the transaction of that write.
CREATE TABLE idempotency_keys (key TEXT PRIMARY KEY, created_at TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX idempotency_keys_by_time ON idempotency_keys (created_at);

-- Finds a fragment from the middle of a word in a title. A task's row is its seq.
CREATE VIRTUAL TABLE task_title_search USING fts5 (title, content = '', contentless_delete = 1, tokenize = 'trigram');
INSERT INTO task_title_search (rowid, title) SELECT seq, title FROM tasks;
-- Filters a search's matches without reading the tasks' text.
CREATE INDEX task_states ON tasks (seq, project_id, state);
`;
