import * as v from "valibot";
import { DELIVERY_MODES, RECORD_KINDS, RECORD_TABLE } from "../../domain/context/records.ts";
import type { Entry, EntryTable } from "../../domain/entries/entry_table.ts";
import { REVISION_ACTIONS } from "../../domain/entries/history.ts";
import { reindexEntry } from "../../domain/entries/search.ts";
import { KNOWLEDGE_TABLE, type Source } from "../../domain/knowledge/items.ts";
import type { Tx } from "../../store/store.ts";
import { ANY_TEXT, ID, jsonSchema, LINE, NAME, nullableSchema, TIME } from "../input/values.ts";
import { type RowOf, Table } from "./table.ts";
import { CHANGES, OPTIONAL_TEXT, PRIORITY, REVISION, TAGS } from "./tasks.ts";

const ENTRY_FIELDS = {
  id: ID,
  title: NAME,
  kind: NAME as v.GenericSchema<string>,
  body: OPTIONAL_TEXT,
  tags: TAGS,
  superseded_by: nullableSchema(ID),
  written_by: v.picklist(["person", "agent"]),
  revision: REVISION,
  created_by: LINE,
  created_at: TIME,
  updated_at: TIME,
  deleted_at: nullableSchema(TIME),
};

const SOURCE = v.object({
  type: v.picklist(["task", "run", "record", "file", "url"]),
  ref: ANY_TEXT,
  hash: v.optional(v.string()),
});

export const RECORD_ROWS = new Table(
  "records",
  {
    ...ENTRY_FIELDS,
    kind: v.picklist(RECORD_KINDS),
    delivery: v.picklist(DELIVERY_MODES),
    priority: PRIORITY,
    paths: TAGS,
    enabled: v.boolean(),
    expires_at: nullableSchema(TIME),
  },
  "id",
  ["tags", "paths"],
);

export const KNOWLEDGE_ROWS = new Table(
  "knowledge",
  {
    ...ENTRY_FIELDS,
    status: v.picklist(["draft", "current", "superseded"]),
    summary: OPTIONAL_TEXT,
    sources: v.optional(jsonSchema<Source[]>(v.array(SOURCE)), () => []),
    reviewed_by: nullableSchema(LINE),
    reviewed_at: nullableSchema(TIME),
  },
  "id",
  ["tags", "sources"],
);

export const HISTORY_FIELDS = {
  id: ID,
  revision: REVISION,
  action: v.picklist(REVISION_ACTIONS),
  actor_id: LINE,
  actor_name: LINE,
  created_at: TIME,
  note: v.optional(ANY_TEXT, ""),
  changes: v.optional(jsonSchema<v.InferOutput<typeof CHANGES>>(CHANGES), () => ({})),
};

export type HistoryRow = RowOf<Table<typeof HISTORY_FIELDS>>;

/** The fields common to records and knowledge items. Type-specific fields pass through untyped. */
export type EntryRow = RowOf<Table<typeof ENTRY_FIELDS>> & Record<string, unknown>;

/** Reads and writes the entry and history tables of context records or of knowledge items. */
export class EntryTableCodec {
  readonly history: Table<typeof HISTORY_FIELDS>;

  constructor(readonly entryTable: EntryTable<Entry>, readonly entries: Table<v.ObjectEntries & typeof ENTRY_FIELDS>) {
    this.history = new Table(`${entryTable.table}_history`, HISTORY_FIELDS, "created_at, revision, rowid", ["changes"]);
  }

  insertEntry(tx: Tx, projectId: string, entry: EntryRow): void {
    this.entries.insert(tx, entry, { project_id: projectId });
    reindexEntry(tx, this.entryTable, entry.id);
  }

  updateEntry(tx: Tx, id: string, changes: Partial<EntryRow>): void {
    this.entries.update(tx, id, changes);
    reindexEntry(tx, this.entryTable, id);
  }

  addHistory(tx: Tx, projectId: string, entryId: string, historyRow: HistoryRow): void {
    this.history.insert(tx, historyRow, { project_id: projectId, entry_id: entryId });
  }
}

export const ENTRY_TABLES = {
  records: new EntryTableCodec(RECORD_TABLE, RECORD_ROWS),
  knowledge: new EntryTableCodec(KNOWLEDGE_TABLE, KNOWLEDGE_ROWS),
};
