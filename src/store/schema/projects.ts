export const PROJECT_TABLES = `
CREATE TABLE projects (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  root TEXT,          -- null until an imported project is rebound
  known_commit TEXT,  -- recognises the repository after a move
  config TEXT NOT NULL DEFAULT '{}',
  removed_checks TEXT NOT NULL DEFAULT '[]',  -- their IDs, so that an import does not bring them back
  created_at TEXT NOT NULL,
  updated_at TEXT NOT NULL,
  deleted_at TEXT
) STRICT;
CREATE UNIQUE INDEX projects_by_root ON projects (root) WHERE deleted_at IS NULL;

CREATE TABLE checks (
  id TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  name TEXT NOT NULL COLLATE NOCASE,
  spec TEXT NOT NULL,  -- JSON, masked
  created_by TEXT NOT NULL,
  created_at TEXT NOT NULL,
  UNIQUE (project_id, name)
) STRICT;
`;
