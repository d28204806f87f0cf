import { DEFAULT_PRIORITY } from "../domain/task/editing.ts";
import type { Tx } from "../store/store.ts";
import { deriveId } from "../sync/input/derived_id.ts";
import { type ImportReport, incrementCount } from "../sync/input/report.ts";
import { ENTRY_TABLES } from "../sync/rows/entries.ts";
import { type ExternalPage, type Tracker, TRACKER_NAMES } from "./tracker.ts";

const RECORD_DEFAULTS = { delivery: "ranked", priority: DEFAULT_PRIORITY, enabled: true, paths: [], expires_at: null };
const DRAFT_DEFAULTS = { status: "draft", summary: "", sources: [], reviewed_by: null, reviewed_at: null };

/** No page becomes an always-delivered record or current knowledge, since it has not been reviewed locally. */
const DESTINATIONS = {
  memory: { entryTable: "records", fields: { ...RECORD_DEFAULTS, kind: "note" } },
  decision: { entryTable: "records", fields: { ...RECORD_DEFAULTS, kind: "decision" } },
  document: { entryTable: "knowledge", fields: { ...DRAFT_DEFAULTS, kind: "note" } },
} as const satisfies Record<ExternalPage["kind"], unknown>;

export function writePages(tx: Tx, projectId: string, { format, pages }: Tracker, report: ImportReport): void {
  const author = TRACKER_NAMES[format];
  for (const pagesWithSameKey of Map.groupBy(pages, ({ kind, key }) => `${kind}\n${key}`).values()) {
    for (const [occurrenceIndex, { kind, key, title, body, tags }] of pagesWithSameKey.entries()) {
      const { entryTable, fields } = DESTINATIONS[kind];
      const codec = ENTRY_TABLES[entryTable];
      const id = deriveId(projectId, format, kind, key, occurrenceIndex);
      const isNew = codec.entries.listRows(tx, "id", id).length === 0;
      incrementCount(isNew ? report.added : report.unchanged, entryTable);
      if (!isNew) continue;
      const initialFields = { revision: 1, created_at: tx.now };
      codec.insertEntry(tx, projectId, {
        ...{ id, title, body, tags, ...fields, ...initialFields, updated_at: tx.now },
        ...{ written_by: "person", created_by: author, superseded_by: null, deleted_at: null },
      });
      codec.addHistory(tx, projectId, id, {
        ...{
          id: deriveId(id, "created"),
          action: "added" as const,
          actor_id: author,
          actor_name: author,
          ...initialFields,
        },
        ...{ note: `From ${author}: ${key}`, changes: {} },
      });
    }
  }
}
