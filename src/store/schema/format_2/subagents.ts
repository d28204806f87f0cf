/** The subagent that started a run, so that a hook gives the run's updates to no other part of the conversation. */
export const SUBAGENT_COLUMN = "ALTER TABLE conversation_runs ADD COLUMN subagent TEXT NOT NULL DEFAULT '';";
