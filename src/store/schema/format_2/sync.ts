export const SYNC_TABLES = `
ALTER TABLE tasks ADD COLUMN assignee TEXT;
CREATE INDEX tasks_by_assignee ON tasks (project_id, assignee COLLATE NOCASE, state, rank) WHERE assignee IS NOT NULL;

-- 1 once any text of the row or of its history has arrived by sync or import.
ALTER TABLE tasks ADD COLUMN has_external_text INTEGER NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN has_external_text INTEGER NOT NULL DEFAULT 0;
ALTER TABLE knowledge ADD COLUMN has_external_text INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET has_external_text = 1 WHERE origin IS NOT NULL;

-- A command that arrived from another machine does not run until it is approved.
ALTER TABLE checks ADD COLUMN approved INTEGER NOT NULL DEFAULT 1;
ALTER TABLE projects ADD COLUMN unapproved_setup TEXT;

ALTER TABLE runs ADD COLUMN machine TEXT;       -- null for a run of this machine
ALTER TABLE runs ADD COLUMN shared_lease TEXT;  -- JSON: the lease of another machine's run, as last received
ALTER TABLE runs ADD COLUMN previous_task_number INTEGER;  -- set if its task was renumbered while it was open
UPDATE runs SET machine = 'unknown' WHERE base_manifest IS NULL;

-- The change log. It is empty until a project is synced, exported or imported, and has every event only if synced.
CREATE TABLE sync_changes (
  seq INTEGER PRIMARY KEY,
  project_id TEXT NOT NULL,
  table_name TEXT NOT NULL,
  row_id TEXT NOT NULL,
  id TEXT NOT NULL,
  published INTEGER NOT NULL,     -- 1 if the remote has it
  has_mentions INTEGER NOT NULL,  -- 1 if its values contain task numbers
  content TEXT NOT NULL           -- JSON
) STRICT;
CREATE UNIQUE INDEX sync_changes_by_row ON sync_changes (row_id, table_name, id, project_id);
CREATE INDEX sync_changes_unpublished ON sync_changes (project_id) WHERE published = 0;
CREATE INDEX sync_changes_with_mentions ON sync_changes (project_id) WHERE has_mentions = 1;

-- The rows written since the last capture. The triggers that fill it exist only while a project is synced.
CREATE TABLE sync_dirty_rows (
  seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, table_name TEXT NOT NULL, row_id TEXT NOT NULL
) STRICT;

-- The rows whose changes conflict.
CREATE TABLE sync_conflicts (
  project_id TEXT, table_name TEXT, row_id TEXT, PRIMARY KEY (project_id, table_name, row_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE sync_remotes (
  project_id TEXT PRIMARY KEY REFERENCES projects (id),
  name TEXT,                                  -- the git remote, if one was named
  url TEXT NOT NULL,                          -- without credentials
  ref TEXT NOT NULL,
  tip TEXT,                                   -- the last commit that was merged or pushed
  needs_rewrite INTEGER NOT NULL DEFAULT 0,   -- positive while the ref's history holds an erased secret
  synced_at TEXT,
  warning TEXT,
  error TEXT                                  -- JSON: why the last attempt failed
) STRICT;

-- The runs whose claim may have reached the remote, but which were not opened here.
CREATE TABLE sync_pending_claims (run_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`;
