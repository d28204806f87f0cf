/** The changed files of each ended run, as JSON. Local: their content is in the content store. */
export const RUN_DIFF_TABLE =
  "CREATE TABLE run_diffs (run_id TEXT PRIMARY KEY REFERENCES runs (id), files TEXT NOT NULL) STRICT;";
