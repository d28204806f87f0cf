import * as v from "valibot";
import { DAY } from "../../base/time.ts";
import type { EventKind } from "../../domain/task/events.ts";
import type { Tx } from "../../store/store.ts";
import { ID, integerSchema, listSchema, NAME, nullableSchema } from "../input/values.ts";
import { ENTRY_TABLES, type EntryTableCodec, type HistoryRow } from "./entries.ts";
import { CHECKS, PROJECTS } from "./projects.ts";
import { ARTIFACTS, EXECUTIONS, RUNS, VALIDATIONS } from "./runs.ts";
import { type MergeRule, SharedTable, type SharedTableDeclaration, type Values } from "./shared_table.ts";
import { type EventRow, EVENTS, TASKS } from "./tasks.ts";

// Declares what leaves a store and how it merges. Every table and column must be declared here as shared or as local.

export const LOCAL_TABLES = [
  "byproducts",
  "conversation_runs",
  "deliveries",
  // Shared as the computed field `blockers` of tasks.
  "dependencies",
  "dispatch_attempts",
  "idempotency_keys",
  "manifests",
  "run_counts",
  "run_diffs",
  // Bundles have the snapshots, which are not in the change log.
  "snapshots",
  "stop_reminders",
  "submissions",
  "merge_anchors",
  "sync_changes",
  "sync_conflicts",
  "sync_dirty_rows",
  "sync_pending_claims",
  "sync_remotes",
  "task_counts",
  "task_labels",
  "worktrees",
  "write_sets",
];

/** The key of a project's own row. Its ID is local, since each clone registers the repository itself. */
export const PROJECT_KEY = "project";

/** The machine of a run that arrived in a format 1 bundle. */
export const UNKNOWN_MACHINE = "unknown";

/** A renewal is shared when the lease's end moves into the next of this many periods per lease duration. */
export const PERIODS_PER_LEASE = 4;

const isNeverConflict = (): boolean => false;
const LATEST: MergeRule = { isConflict: isNeverConflict };
const SET: MergeRule = { type: "set" };
const COUNTER: MergeRule = { type: "counter" };
const DELETION: MergeRule = {
  rank: ({ deleted_at }) => Number(!deleted_at),
  isConflict: (a, b) => !a.deleted_at !== !b.deleted_at,
};
const AUTHORSHIP = { revision: COUNTER, created_by: LATEST, created_at: LATEST, updated_at: LATEST };

/** Ranks by the position of `field`'s value in `ascendingValues`. Any other value ranks highest. */
function rankBy(field: string, ascendingValues: unknown[]): (values: Values) => number {
  return (values) => ascendingValues.includes(values[field]) ? ascendingValues.indexOf(values[field]) : Infinity;
}

const CHANGED_FIELDS_BY_EVENT_KIND: Partial<Record<EventKind, string[]>> = {
  blocked: ["blocked_reason"],
  unblocked: ["blocked_reason"],
  cancelled: ["outcome", "blocked_reason"],
  completed: ["outcome"],
  reopened: ["outcome"],
  changes_requested: ["outcome"],
  merge_failed: ["outcome"],
  deleted: ["deleted_at"],
  restored: ["deleted_at"],
};

const DECLARATIONS: SharedTableDeclaration[] = [
  {
    rows: PROJECTS,
    key: `'${PROJECT_KEY}'`,
    localColumns: ["root", "bare_path", "updated_at", "unapproved_setup"],
    bundleOnly: { id: null, name: null, known_commit: null, created_at: null, deleted_at: null },
    merge: { config: { type: "map" }, removed_checks: SET },
  },
  {
    rows: TASKS,
    localColumns: ["seq", "state", "has_external_text"],
    computed: {
      blockers: {
        sql: "json((SELECT json_group_array(blocker_id) FROM dependencies WHERE task_id = tasks.id))",
        schema: listSchema(ID),
      },
    },
    merge: {
      ...AUTHORSHIP,
      number: LATEST,
      labels: SET,
      blockers: { ...SET, label: "blocker" },
      parent_id: { label: "parent" },
      outcome: {
        with: ["closed_at", "evidence", "diff_id", "review_flags", "review_risk"],
        rank: rankBy("outcome", [null, "cancelled"]),
        isConflict: (a, b) => a.outcome !== b.outcome || (a.outcome === "done" && a.closed_at !== b.closed_at),
      },
      // An approval does not cover a concurrent change that needs review.
      review: { ...LATEST, rank: rankBy("review", [null, "approved"]) },
      merge_status: { ...LATEST, with: ["branch", "merged_commit"] },
      deleted_at: DELETION,
    },
    textFields: ["title", "description", "acceptance_criteria", "notes", "blocked_reason"],
    history: {
      table: "events",
      listChangedFields: ({ kind, data }: EventRow) => [
        ...CHANGED_FIELDS_BY_EVENT_KIND[kind] ?? [],
        ...Object.keys(data.changes ?? {}).map((field) => field === "parent" ? "parent_id" : field),
        ...data.blocker ? ["blockers"] : [],
      ],
    },
  },
  {
    rows: CHECKS,
    key: "lower(name)",
    localColumns: ["approved"],
    condition: "id NOT IN (SELECT value FROM projects p, json_each(p.removed_checks) WHERE p.id = checks.project_id)",
    deletable: true,
    merge: {
      id: {
        with: Object.keys(CHECKS.fields).filter((field) => field !== "id"),
        label: "command",
        rank: rankBy("id", [null]),
        isConflict: (a, b) => JSON.stringify(a.spec) !== JSON.stringify(b.spec),
      },
    },
  },
  {
    rows: EVENTS,
    parent: { table: "tasks", column: "task_id" },
    localColumns: ["seq"],
    appendOnly: true,
    textFields: ["body"],
    hasGeneratedText: ({ kind }) => kind === "validated",
    toShared: (event) =>
      "checkout" in (event.data as Values) ? { ...event, data: omitKey(event.data as Values, "checkout") } : event,
  },
  {
    rows: RUNS,
    parent: { table: "tasks", column: "task_id" },
    localColumns: [
      ...[
        "stale",
        "named_from",
        "lease_id",
        "lease_ms",
        "expires_at",
        "holder",
        "shared_lease",
        "previous_task_number",
      ],
      ...["base_manifest", "base_heads"],
    ],
    bundleOnly: { checkout: "" },
    computed: {
      machine: { sql: "coalesce(machine, :machine)", schema: v.optional(NAME, UNKNOWN_MACHINE) },
      // Other machines only compare `period` for equality, so no machine depends on another's clock.
      lease: {
        sql: `json(CASE WHEN status != 'running' THEN NULL WHEN lease_id IS NULL THEN shared_lease WHEN NOT stale THEN
          json_object('duration_ms', lease_ms,
            'period', CAST(unixepoch(expires_at, 'subsec') * 1000 * ${PERIODS_PER_LEASE} / lease_ms AS INTEGER)) END)`,
        schema: nullableSchema(v.strictObject({ duration_ms: integerSchema(1, 30 * DAY), period: integerSchema() })),
      },
    },
    merge: {
      revision: COUNTER,
      machine: { ...LATEST, rank: rankBy("machine", [UNKNOWN_MACHINE]) },
      // Any machine may abandon or cancel a run, so the result from the run's own machine ranks higher.
      status: {
        label: "run",
        isConflict: (a, b) => a.status === "abandoned" && !!b.lease,
        with: ["lease", "ended_at", "summary", "evidence_level", "evidence", "fingerprint"],
        rank: (run) => rankBy("status", ["running", "abandoned", "cancelled"])(run) + (run.lease ? 0.5 : 0),
      },
    },
    textFields: ["summary"],
    hasGeneratedText: () => true,
    toShared: (run) => ({ ...run, evidence: run.evidence && { ...run.evidence, checkout: "" } }),
  },
  {
    rows: EXECUTIONS,
    parent: { table: "runs", column: "run_id" },
    localColumns: ["supervisor", "batch", "process_group"],
    bundleOnly: { checkout: "", output_tail: "" },
    condition: "status != 'running'",
    merge: {
      status: {
        ...LATEST,
        with: ["exit_code", "ended_at", "duration_ms", "output_bytes"],
        rank: rankBy("ended_at", [null]),
      },
    },
    hasGeneratedText: () => true,
  },
  {
    rows: VALIDATIONS,
    parent: { table: "runs", column: "run_id" },
    localColumns: ["manifest", "inputs"],
    merge: { dismissed_reason: { ...LATEST, rank: rankBy("dismissed_reason", [null]) } },
    hasGeneratedText: () => true,
  },
  { rows: ARTIFACTS, parent: { table: "runs", column: "run_id" }, localColumns: [], appendOnly: true },
  ...declareEntryTables(ENTRY_TABLES.records, { paths: SET }),
  ...declareEntryTables(ENTRY_TABLES.knowledge, {
    reviewed_at: { ...LATEST, with: ["reviewed_by"] },
  }),
];

/** Each table comes after the tables that it references. */
export const SHARED_TABLES: ReadonlyMap<string, SharedTable> = new Map(
  DECLARATIONS.map((declaration) => [declaration.rows.name, new SharedTable(declaration)]),
);

export function getSharedTable(name: string): SharedTable {
  return SHARED_TABLES.get(name)!;
}

const childTablesByOwner = Map.groupBy(
  SHARED_TABLES.values().filter(({ name }) => name !== "projects"),
  ({ declaration }) => declaration.parent?.table ?? "projects",
);

export function listChildTables({ name }: SharedTable): readonly SharedTable[] {
  return childTablesByOwner.get(name) ?? [];
}

/** Returns the SQL expression for the project ID of the row `alias` of `table`. */
export function buildProjectIdSql(table: SharedTable, alias: string): string {
  const { parent } = table.declaration;
  if (!parent) return `${alias}.${table.name === "projects" ? "id" : "project_id"}`;
  const ownerAlias = `${parent.table}_owner`;
  return `(SELECT ${buildProjectIdSql(getSharedTable(parent.table), ownerAlias)}
    FROM ${parent.table} ${ownerAlias} WHERE ${ownerAlias}.id = ${alias}.${parent.column})`;
}

function declareEntryTables(
  { entries, history }: EntryTableCodec,
  merge: Record<string, MergeRule>,
): SharedTableDeclaration[] {
  return [
    {
      rows: entries,
      localColumns: ["seq", "private", "has_external_text"],
      condition: "NOT private",
      merge: {
        ...AUTHORSHIP,
        ...merge,
        tags: SET,
        written_by: { ...LATEST, rank: rankBy("written_by", ["agent"]) },
        deleted_at: DELETION,
      },
      textFields: ["title", "body", "summary"].filter((field) => field in entries.fields),
      history: { table: history.name, listChangedFields: ({ changes }: HistoryRow) => Object.keys(changes) },
    },
    {
      rows: history,
      listName: "history",
      parent: { table: entries.name, column: "entry_id" },
      localColumns: [],
      appendOnly: true,
      condition: `NOT (SELECT private FROM ${entries.name} e WHERE e.id = entry_id)`,
      toShared: (row, tx) => redactPrivateRevision(tx, history.name, row as HistoryRow),
    },
  ];
}

/** Clears the note and field values of a history row that is not after the entry's last change of `private`. */
function redactPrivateRevision(tx: Tx, table: string, revision: HistoryRow): HistoryRow {
  const sql = `SELECT 1 FROM ${table} own JOIN ${table} later USING (entry_id)
    WHERE own.id = ? AND later.rowid >= own.rowid AND later.changes -> 'private' IS NOT NULL`;
  if (!tx.db.get(sql, revision.id)) return revision;
  const changes = Object.entries(revision.changes)
    .map(([field, change]) => [field, field === "private" ? change : { from: null, to: null }]);
  return { ...revision, note: "", changes: Object.fromEntries(changes) };
}

function omitKey(object: Values, key: string): Values {
  const { [key]: _omitted, ...others } = object;
  return others;
}
