import { FTS_TOKENIZER } from "../../text/tokenizer.ts";
import { buildAppendOnlyTriggers } from "./append_only.ts";

const COUNT_NEW_TASK = `
  INSERT INTO task_counts VALUES (new.project_id, new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
  INSERT OR IGNORE INTO task_labels
    SELECT new.project_id, value, new.state, new.rank, new.seq FROM json_each(new.labels);`;

export const TASK_TABLES = `
CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project_id TEXT NOT NULL REFERENCES projects (id),
  number INTEGER NOT NULL,
  title TEXT NOT NULL,
  priority INTEGER NOT NULL,
  labels TEXT NOT NULL DEFAULT '[]',
  parent_id TEXT REFERENCES tasks (id) DEFERRABLE INITIALLY DEFERRED,
  outcome TEXT CHECK (outcome IN ('done', 'cancelled')),
  blocked_reason TEXT,
  state TEXT NOT NULL DEFAULT 'ready',  -- derived from the other columns, blockers and runs
  evidence TEXT,                        -- JSON: the level and the commands that earned it
  origin TEXT,                          -- the task's name in the tracker that it was imported from
  revision INTEGER NOT NULL DEFAULT 1,
  created_by TEXT NOT NULL,
  created_at TEXT NOT NULL,
  updated_at TEXT NOT NULL,
  closed_at TEXT,
  deleted_at TEXT,
  description TEXT NOT NULL DEFAULT '',
  acceptance_criteria TEXT NOT NULL DEFAULT '',
  notes TEXT NOT NULL DEFAULT '',
  -- Open tasks by priority and then age; closed ones with the latest first.
  rank INTEGER AS (coalesce(-unixepoch(closed_at), priority * 10000000000 + number)),
  UNIQUE (project_id, number)
) STRICT;
CREATE INDEX tasks_by_state ON tasks (project_id, state, rank);
CREATE INDEX tasks_by_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;

-- Triggers keep these two, so that a list and its total cost the same with any number of tasks.
CREATE TABLE task_counts (
  project_id TEXT, state TEXT, count INTEGER NOT NULL, PRIMARY KEY (project_id, state)
) STRICT, WITHOUT ROWID;
CREATE TABLE task_labels (
  project_id TEXT, label TEXT COLLATE NOCASE, state TEXT, rank INTEGER, seq INTEGER,
  PRIMARY KEY (project_id, label, state, rank, seq)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER task_added AFTER INSERT ON tasks BEGIN ${COUNT_NEW_TASK} END;
CREATE TRIGGER task_moved AFTER UPDATE OF state, labels, priority, number, closed_at ON tasks BEGIN
  UPDATE task_counts SET count = count - 1 WHERE project_id = old.project_id AND state = old.state;
  DELETE FROM task_labels WHERE project_id = old.project_id AND label IN (SELECT value FROM json_each(old.labels))
    AND state = old.state AND rank = old.rank AND seq = old.seq;
  ${COUNT_NEW_TASK}
END;

CREATE TABLE dependencies (
  task_id TEXT REFERENCES tasks (id),
  blocker_id TEXT REFERENCES tasks (id),
  PRIMARY KEY (task_id, blocker_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependencies_by_blocker ON dependencies (blocker_id);

CREATE TABLE events (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project_id TEXT NOT NULL,
  task_id TEXT NOT NULL REFERENCES tasks (id),
  run_id TEXT,
  kind TEXT NOT NULL,
  actor_id TEXT NOT NULL,
  actor_name TEXT NOT NULL,
  created_at TEXT NOT NULL,
  body TEXT NOT NULL DEFAULT '',
  data TEXT NOT NULL DEFAULT '{}'
) STRICT;
CREATE INDEX events_by_task ON events (task_id, created_at);
CREATE INDEX events_by_project ON events (project_id, created_at);
${buildAppendOnlyTriggers("events")}

-- A task's row is its seq; an event's is its seq negated.
CREATE VIRTUAL TABLE task_search USING fts5 (
  title, body, content = '', contentless_delete = 1, tokenize = "${FTS_TOKENIZER}"
);
`;
