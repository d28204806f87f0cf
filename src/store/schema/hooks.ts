export const HOOK_TABLES = `
-- The agent's conversation that last started or resumed a run, as its hooks learned.
CREATE TABLE conversation_runs (run_id TEXT PRIMARY KEY, conversation TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- The states of the files for which the Stop hook has already held an agent back.
CREATE TABLE stop_reminders (run_id TEXT, fingerprint TEXT, PRIMARY KEY (run_id, fingerprint)) STRICT, WITHOUT ROWID;
`;
