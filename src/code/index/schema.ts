import { computeHash } from "../../system/fs/hashing.ts";
import { VERSION } from "../../system/runtime.ts";
import { HISTORY_SCHEMA } from "../history/storage.ts";
import { CHECKOUT_CACHE_SCHEMA } from "./storage/checkout_cache.ts";
import { GRAPH_SCHEMA } from "./storage/graph_storage.ts";
import { TEXT_SCHEMA } from "./storage/text_storage.ts";

/** Increment this when the data stored for a content changes without a schema change. */
const FORMAT_VERSION = 14;

export const INDEX_SCHEMA = `
  -- One row. The epoch changes whenever contents are dropped. See unsynced_writes.ts for the other column.
  CREATE TABLE state (epoch INTEGER NOT NULL, unsynced_boot_time INTEGER);
  INSERT INTO state VALUES (0, NULL);
  CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    lines INTEGER NOT NULL,
    symbols INTEGER NOT NULL,
    skipped TEXT,
    degraded TEXT,
    -- When it was stored, or when a checkout last stopped using it.
    used_at INTEGER NOT NULL
  );
  CREATE INDEX degraded_contents ON contents (degraded) WHERE degraded IS NOT NULL;
  CREATE TABLE checkouts (root TEXT PRIMARY KEY, content_ids BLOB NOT NULL);
  ${CHECKOUT_CACHE_SCHEMA}
  ${TEXT_SCHEMA}
  ${GRAPH_SCHEMA}
  ${HISTORY_SCHEMA}
`;

let version: Promise<string> | undefined;

/** The version is part of the index file name, so that an Istok with another format builds a separate index. */
export function getSchemaVersion(): Promise<string> {
  return version ??= computeHash(`${VERSION} ${FORMAT_VERSION} ${INDEX_SCHEMA}`).then((hash) => hash.slice(0, 8));
}
