/** Local: it is in no bundle and is never synced. */
export const DISPATCH_TABLE = `
-- One start of an agent by the dispatcher. A run can have several.
CREATE TABLE dispatch_attempts (
  id TEXT PRIMARY KEY,
  task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  agent TEXT NOT NULL,
  dispatcher TEXT NOT NULL,    -- the identity of the dispatcher's process
  event_seq INTEGER NOT NULL,  -- the task's latest event at the start
  is_selected INTEGER NOT NULL, -- whether the user named the task or is its assignee, and so accepts others' text in it
  started_at TEXT NOT NULL,
  ended_at TEXT,
  outcome TEXT,
  detail TEXT,
  exit_code INTEGER,
  input_tokens INTEGER,
  output_tokens INTEGER,
  cost_usd REAL
) STRICT;
CREATE INDEX dispatch_attempts_by_task ON dispatch_attempts (task_id);
CREATE INDEX dispatch_attempts_open ON dispatch_attempts (task_id) WHERE outcome IS NULL;
`;
