/** Local: it is in no bundle and is never synced. */
export const DELIVERY_TABLE = `
-- What each holder of a run has been sent. The holder is '' for the CLI.
CREATE TABLE deliveries (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  holder TEXT NOT NULL,
  key TEXT NOT NULL,
  PRIMARY KEY (run_id, holder, key)
) STRICT, WITHOUT ROWID;
`;
