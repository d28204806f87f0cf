import { citeCommand } from "../../base/hints.ts";
import type { Tx } from "../../store/store.ts";
import { buildAcceptedCondition, type Entry, type EntryTable, selectEntries } from "../entries/entry_table.ts";
import { DEFAULT_PRIORITY } from "../task/editing.ts";

export const RECORD_KINDS = ["note", "decision", "instruction", "constraint"] as const;
export const DELIVERY_MODES = ["always", "ranked", "manual"] as const;
/** Only an active record is delivered. */
export const RECORD_STATUSES = ["active", "disabled", "expired", "superseded", "deleted"] as const;

export interface ContextRecord extends Entry {
  kind: typeof RECORD_KINDS[number];
  status: typeof RECORD_STATUSES[number];
  delivery: typeof DELIVERY_MODES[number];
  /** `delivery`, or `manual` for a private record. */
  effective_delivery: typeof DELIVERY_MODES[number];
  priority: number;
  /** Globs relative to the project root. */
  paths: string[];
  enabled: boolean;
  expires_at: string | null;
}

/** Returns the values of the fields that a new record of `kind` takes when they are omitted. */
export function getRecordDefaults(
  { kind = "note" }: Partial<Pick<ContextRecord, "kind">>,
): Pick<ContextRecord, "kind" | "delivery" | "priority"> {
  return { kind, delivery: kind === "instruction" ? "always" : "ranked", priority: DEFAULT_PRIORITY };
}

/** A private record is delivered only by ID, whatever its `delivery`. */
const EFFECTIVE_DELIVERY_SQL = "iif(e.private, 'manual', e.delivery)";

const STATUS_SQL = `CASE WHEN e.deleted_at IS NOT NULL THEN 'deleted' WHEN e.superseded_by IS NOT NULL THEN 'superseded'
  WHEN NOT e.enabled THEN 'disabled' WHEN e.expires_at <= :now THEN 'expired' ELSE 'active' END`;

/** SQL condition for records that a claim may deliver without an explicit request. */
export const DELIVERABLE_SQL = `NOT e.private AND ${STATUS_SQL} = 'active'`;

export const RECORD_TABLE: EntryTable<ContextRecord> = {
  table: "records",
  noun: "record",
  command: "context",
  listCommand: citeCommand("context list"),
  fields: `'delivery', e.delivery, 'effective_delivery', ${EFFECTIVE_DELIVERY_SQL},
    'priority', e.priority, 'paths', json(e.paths),
    'enabled', json(iif(e.enabled, 'true', 'false')), 'expires_at', e.expires_at`,
  status: STATUS_SQL,
  computedColumns: { effective_delivery: EFFECTIVE_DELIVERY_SQL },
  order: `${STATUS_SQL} <> 'active', e.delivery <> 'always', e.priority, e.id DESC`,
  text: "concat_ws(' ', e.title, e.body)",
  getKeywords: ({ paths }) => paths,
};

/** Returns the deliverable records that are `always` or in additionalIds, ordered by priority and then age. */
export function listAlwaysRecords(tx: Tx, projectId: string, additionalIds: string[] = []): ContextRecord[] {
  const alwaysIdsSql = `SELECT id FROM ${RECORD_TABLE.table} WHERE project_id = :project AND delivery = 'always'`;
  const selectedIdsSql = `${alwaysIdsSql} UNION SELECT value FROM json_each(:also)`;
  const clauses = `WHERE e.id IN (${selectedIdsSql}) AND ${DELIVERABLE_SQL} AND ${buildAcceptedCondition(tx)}
    ORDER BY e.delivery != 'always', e.priority, e.id`;
  return selectEntries(tx, RECORD_TABLE, clauses, { project: projectId, also: JSON.stringify(additionalIds) });
}

/** Returns the deliverable records that have path globs, ordered by priority and then age. */
export function listPathScopedRecords(tx: Tx, projectId: string): ContextRecord[] {
  const clauses = `WHERE e.project_id = :project AND e.paths <> '[]' AND ${DELIVERABLE_SQL}
    AND ${buildAcceptedCondition(tx)} ORDER BY e.priority, e.id`;
  return selectEntries(tx, RECORD_TABLE, clauses, { project: projectId });
}
