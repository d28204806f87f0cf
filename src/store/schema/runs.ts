import { buildAppendOnlyTriggers } from "./append_only.ts";
import { buildShortIdIndex } from "./short_id.ts";

const COUNT_NEW_RUN =
  "INSERT INTO run_counts VALUES (new.project_id, new.status, new.stale, 1) ON CONFLICT DO UPDATE SET count = count + 1;";

export const RUN_TABLES = `
CREATE TABLE runs (
  id TEXT PRIMARY KEY,
  project_id TEXT NOT NULL,
  task_id TEXT NOT NULL REFERENCES tasks (id),
  status TEXT NOT NULL CHECK (status IN ('running', 'succeeded', 'failed', 'blocked', 'cancelled', 'abandoned')),
  stale INTEGER NOT NULL DEFAULT 0,
  revision INTEGER NOT NULL DEFAULT 1,
  actor_id TEXT NOT NULL,
  actor_name TEXT NOT NULL,
  checkout TEXT NOT NULL,
  named_from TEXT,     -- the checkout that its owner stood in when naming this one
  lease_id TEXT,
  lease_ms INTEGER,
  expires_at TEXT,
  holder TEXT,         -- the process that holds an MCP lease
  base_commit TEXT,
  base_manifest TEXT,  -- the files at the claim
  base_heads TEXT,     -- JSON: each worktree's commit at the claim
  fingerprint TEXT,    -- the files at the end
  started_at TEXT NOT NULL,
  ended_at TEXT,
  evidence_level TEXT,
  summary TEXT,
  evidence TEXT        -- JSON
) STRICT;
CREATE UNIQUE INDEX one_running_run_per_task ON runs (task_id) WHERE status = 'running';
CREATE INDEX runs_by_expiry ON runs (stale, expires_at) WHERE status = 'running';
CREATE INDEX runs_by_holder ON runs (holder) WHERE holder IS NOT NULL;
CREATE INDEX runs_by_fingerprint ON runs (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX runs_by_task ON runs (task_id, started_at);
CREATE INDEX runs_by_status ON runs (project_id, status, started_at);
CREATE INDEX runs_by_start ON runs (project_id, started_at);
${buildShortIdIndex("runs")}

-- Kept by triggers, so that a total costs the same with any number of runs.
CREATE TABLE run_counts (
  project_id TEXT, status TEXT, stale INTEGER, count INTEGER NOT NULL, PRIMARY KEY (project_id, status, stale)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN ${COUNT_NEW_RUN} END;
CREATE TRIGGER run_moved AFTER UPDATE OF status, stale ON runs
WHEN old.status != new.status OR old.stale != new.stale BEGIN
  UPDATE run_counts SET count = count - 1 WHERE project_id = old.project_id AND status = old.status AND stale = old.stale;
  ${COUNT_NEW_RUN}
END;

CREATE TABLE snapshots (run_id TEXT PRIMARY KEY REFERENCES runs (id), content TEXT NOT NULL) STRICT;
${buildAppendOnlyTriggers("snapshots")}

CREATE TABLE executions (
  id TEXT PRIMARY KEY,
  run_id TEXT NOT NULL REFERENCES runs (id),
  validates INTEGER NOT NULL,
  check_name TEXT,
  command TEXT NOT NULL,
  spec TEXT NOT NULL,  -- JSON, masked
  checkout TEXT NOT NULL,
  status TEXT NOT NULL,
  exit_code INTEGER,
  supervisor TEXT,
  batch TEXT,          -- JSON: the IDs of all the commands that the same call runs, in order
  process_group TEXT,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  duration_ms INTEGER,
  output_bytes INTEGER NOT NULL DEFAULT 0,
  output_tail TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX executions_by_run ON executions (run_id, started_at);
CREATE INDEX executions_running ON executions (run_id) WHERE status = 'running';
${buildShortIdIndex("executions")}

CREATE TABLE validations (
  id TEXT PRIMARY KEY,
  project_id TEXT NOT NULL,
  run_id TEXT NOT NULL REFERENCES runs (id),
  execution_id TEXT REFERENCES executions (id),
  source TEXT NOT NULL CHECK (source IN ('executed', 'reported', 'ci')),
  status TEXT NOT NULL CHECK (status IN ('passed', 'failed', 'void')),
  command TEXT NOT NULL,
  check_name TEXT,
  summary TEXT NOT NULL,
  tests TEXT,          -- JSON counts
  manifest TEXT,       -- the files as the command left them
  fingerprint TEXT,    -- the same, without the files that checks created
  actor_name TEXT NOT NULL,
  created_at TEXT NOT NULL,
  dismissed_reason TEXT
) STRICT;
CREATE INDEX validations_by_run ON validations (run_id, created_at);
CREATE INDEX validations_by_command ON validations (project_id, command, created_at);
CREATE INDEX validations_by_fingerprint ON validations (fingerprint);
${buildShortIdIndex("validations")}

CREATE TABLE artifacts (
  id TEXT PRIMARY KEY,
  run_id TEXT NOT NULL REFERENCES runs (id),
  name TEXT NOT NULL,
  sha256 TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  actor_name TEXT NOT NULL,
  created_at TEXT NOT NULL
) STRICT;
CREATE INDEX artifacts_by_run ON artifacts (run_id);
${buildShortIdIndex("artifacts")}

-- A listing of files, whole or as the differences from a whole one. Its id is the fingerprint of those files.
CREATE TABLE manifests (id TEXT PRIMARY KEY, checkout TEXT NOT NULL, base TEXT, entries TEXT NOT NULL) STRICT;
CREATE INDEX whole_manifests ON manifests (checkout) WHERE base IS NULL;

-- Untracked files that a check created, with the content that a check last left in them.
CREATE TABLE byproducts (checkout TEXT, path TEXT, entry TEXT NOT NULL, PRIMARY KEY (checkout, path)) STRICT, WITHOUT ROWID;
`;
