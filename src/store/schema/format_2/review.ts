export const REVIEW_TABLES = `
ALTER TABLE tasks ADD COLUMN review TEXT;
ALTER TABLE tasks ADD COLUMN review_flags TEXT;  -- JSON: why the completed work needs attention
ALTER TABLE tasks ADD COLUMN review_risk INTEGER;
ALTER TABLE tasks ADD COLUMN diff_id TEXT;       -- the hash of the completed work, which an approval names
ALTER TABLE tasks ADD COLUMN merge_status TEXT;
ALTER TABLE tasks ADD COLUMN branch TEXT;
ALTER TABLE tasks ADD COLUMN merged_commit TEXT;  -- by which other machines tell whether they have the merged work
CREATE INDEX tasks_by_review ON tasks (project_id, review, state, rank) WHERE review IS NOT NULL;
CREATE INDEX tasks_by_merge_status ON tasks (project_id, merge_status, state, rank) WHERE merge_status IS NOT NULL;

-- Local to this machine: the work of each completion, in git's terms.
CREATE TABLE submissions (
  run_id TEXT PRIMARY KEY REFERENCES runs (id),
  task_id TEXT NOT NULL REFERENCES tasks (id),
  diff_id TEXT NOT NULL,
  root TEXT NOT NULL,  -- the top directory of the git worktree that held the work
  branch TEXT,
  base_commit TEXT,
  head_commit TEXT,
  target TEXT,         -- the branch that it was last compared with, or merged into
  merge_commit TEXT,   -- a commit of target that contains the work
  signature TEXT,      -- the state of the references and files at the last comparison
  files TEXT NOT NULL  -- JSON
) STRICT;
CREATE INDEX submissions_by_task ON submissions (task_id);
CREATE INDEX unmerged_submissions ON submissions (task_id) WHERE merge_commit IS NULL;

-- Local to this machine: a few commits whose history has the merge_commit of every submission with that target.
CREATE TABLE merge_anchors (
  project_id TEXT REFERENCES projects (id),
  target TEXT,
  merge_commit TEXT,
  signature TEXT,  -- the state of the references when target last contained merge_commit
  PRIMARY KEY (project_id, target, merge_commit)
) STRICT, WITHOUT ROWID;

-- Local to this machine: the worktrees that Istok created.
CREATE TABLE worktrees (
  task_id TEXT PRIMARY KEY REFERENCES tasks (id),
  root TEXT NOT NULL,
  checkout TEXT NOT NULL,
  branch TEXT NOT NULL,
  is_set_up INTEGER NOT NULL DEFAULT 0
) STRICT;
`;
