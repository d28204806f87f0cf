import { buildEntrySchema } from "./entries.ts";

export const KNOWLEDGE_TABLES = buildEntrySchema(
  "knowledge",
  `status TEXT NOT NULL CHECK (status IN ('draft', 'current', 'superseded')),
  reviewed_by TEXT,
  reviewed_at TEXT,
  bytes INTEGER AS (octet_length(title) + octet_length(summary) + octet_length(body)) STORED,
  sources TEXT NOT NULL DEFAULT '[]',  -- JSON: tasks, runs and records by ID; files by path, with their hash
  summary TEXT NOT NULL DEFAULT ''`,
);
