import { buildEntrySchema } from "./entries.ts";

/** The bytes that a claim adds to a record's text: its ID, its kind and the reason it was selected. */
const HEADING_BYTES = 64;

export const CONTEXT_TABLES = buildEntrySchema(
  "records",
  `delivery TEXT NOT NULL CHECK (delivery IN ('always', 'ranked', 'manual')),
  priority INTEGER NOT NULL,
  paths TEXT NOT NULL DEFAULT '[]',
  enabled INTEGER NOT NULL DEFAULT 1,
  expires_at TEXT,
  bytes INTEGER AS (octet_length(title) + octet_length(body) + ${HEADING_BYTES}) STORED`,
) + `
CREATE INDEX records_by_delivery ON records (project_id, delivery);
CREATE INDEX records_with_paths ON records (project_id) WHERE paths <> '[]';
`;
