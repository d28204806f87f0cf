import { isSynced } from "../../domain/project/synced_projects.ts";
import type { Tx } from "../../store/store.ts";
import { createEmptyReport, type ImportReport, incrementCount } from "../input/report.ts";
import { ImportValidationError, type JsonPath } from "../input/source.ts";
import { captureChanges } from "../log/capture.ts";
import { type Change, isEmptyChange } from "../log/change.ts";
import type { TaskNumbering } from "../log/mentions.ts";
import { hasEqualFields } from "../log/new_change.ts";
import { PAGE_ROWS, ProjectLog } from "../log/project_log.ts";
import { mergeChanges } from "../merge/merge.ts";
import type { MergeResult } from "../merge/merge_state.ts";
import { RowError } from "../merge/row_writer.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable, listChildTables } from "../rows/shared_tables.ts";
import { type Bundle, type BundledProject, listNestedRows } from "./format.ts";
import { createImpliedRoot, getRowKey } from "./implied_root.ts";
import { type ImportTarget, resolveTargetProject } from "./target_project.ts";

/** A bundle's rows by table and key, in the bundle's order. */
type RowIndex = Map<SharedTable, Map<string, Values>>;

/** Merges a bundle's changes into the store. */
export function importBundle(tx: Tx, bundle: Bundle, target: ImportTarget): ImportReport {
  const report = createEmptyReport("bundle");
  for (const [index, incoming] of bundle.projects.entries()) {
    const { id, name, root, deleted_at } = resolveTargetProject(tx, incoming, target, report);
    if (!deleted_at) report.projects.push({ id, name, root });
    const result = mergeProject(new ProjectLog(tx, id), incoming, ["projects", index]);
    for (const counts of ["added", "updated"] as const) {
      for (const [kind, count] of Object.entries(result[counts])) incrementCount(report[counts], kind, count);
    }
    for (const kind of ["tasks", "records", "knowledge"]) {
      const changedCount = (result.added[kind] ?? 0) + (result.updated[kind] ?? 0);
      incrementCount(report.unchanged, kind, listNestedRows(incoming, kind).length - changedCount);
    }
    report.renumbered = report.renumbered.concat(result.renumbered);
    report.conflicts = report.conflicts.concat(result.conflicts);
    report.checks = report.checks.concat(result.checks);
    report.warnings = report.warnings.concat(result.warnings);
  }
  return report;
}

function mergeProject(log: ProjectLog, project: BundledProject, jsonPath: JsonPath): MergeResult {
  const { tx } = log;
  const rows = indexRows(project, jsonPath);
  const tasks = listNestedRows(project, "tasks");
  const numbering = createNumbering(tasks);
  const changesByKey = Map.groupBy(project.changes, ({ table, row }) => `${table} ${row}`);
  captureChanges(log);
  const { newEvents, mergedEvents } = selectEvents(log, tasks, changesByKey);
  try {
    const getBundleRow = (table: SharedTable, rowId: string): Values | undefined => rows.get(table)?.get(rowId);
    const options = { source: "bundle", getBundleRow, unloggedEvents: { rows: newEvents, numbering } } as const;
    const result = mergeChanges(log, iterateChanges(), options);
    for (const run of rows.get(getSharedTable("runs"))?.values() ?? []) if (run.snapshot) addSnapshot(tx, run);
    return result;
  } catch (error) {
    if (!(error instanceof RowError)) throw error;
    const row = rows.get(getSharedTable(error.table))?.get(error.rowId);
    throw new ImportValidationError(error.message, [...jsonPath, ...findRowPath(project, row) ?? []]);
  }

  /** Rows are inserted in the order of their first change, which must be the bundle's order of rows. */
  function* iterateChanges(): Generator<Change> {
    for (const [table, rowsByKey] of rows) {
      for (const [key, row] of rowsByKey) {
        if (table.name === "events" && !mergedEvents.has(row)) continue;
        const changes = changesByKey.get(`${table.name} ${key}`) ?? [createImpliedRoot(tx, table, row, numbering)];
        changesByKey.delete(`${table.name} ${key}`);
        yield* changes.filter((change) => change.parents || !isEmptyChange(change));
      }
    }
    for (const changes of changesByKey.values()) yield* changes;
  }
}

/** Returns the events that can be inserted without a log, and those to merge. The others are stored already. */
function selectEvents(
  log: ProjectLog,
  tasks: Values[],
  changesByKey: Map<string, Change[]>,
): { newEvents: Values[]; mergedEvents: Set<Values> } {
  const table = getSharedTable("events");
  const needsLog = isSynced(log.tx, log.projectId);
  const isListed = ({ id }: Values): boolean => changesByKey.size > 0 && changesByKey.has(`events ${id}`);
  const [newEvents, mergedEvents] = [[] as Values[], new Set<Values>()];
  for (let start = 0; start < tasks.length; start += PAGE_ROWS) {
    const page = tasks.slice(start, start + PAGE_ROWS);
    const storedEvents = log.listBundleRows(table, page.map(({ id }) => String(id)));
    const storedById = new Map(storedEvents.map((event) => [event.id, event]));
    for (const task of page) {
      const events = listNestedRows(task, "events");
      // The new events of one task take one route, which keeps their order.
      const isMerged = needsLog || events.some((event) => isListed(event) && !storedById.has(event.id));
      for (const event of events) {
        const stored = storedById.get(event.id);
        if (stored ? isListed(event) || !hasEqualFields(table, stored, event) : isMerged) mergedEvents.add(event);
        else if (!stored) newEvents.push(event);
      }
    }
  }
  return { newEvents, mergedEvents };
}

/** Indexes `project` and the rows nested in it, and gives each the ID of its parent. */
function indexRows(project: BundledProject, jsonPath: JsonPath): RowIndex {
  const index: RowIndex = new Map();
  const addRow = (table: SharedTable, row: Values): void => {
    const [rowsByKey, key] = [index.getOrInsertComputed(table, () => new Map()), getRowKey(table, row)];
    if (rowsByKey.getOrInsert(key, row) !== row) {
      throw new ImportValidationError(`it has a duplicate ID, ${key}`, [...jsonPath, ...findRowPath(project, row)!]);
    }
    for (const childTable of listChildTables(table)) {
      const { listName, declaration: { parent } } = childTable;
      for (const child of listNestedRows(row, listName)) {
        if (parent) child[parent.column] = row.id;
        addRow(childTable, child);
      }
    }
  };
  addRow(getSharedTable("projects"), project);
  return index;
}

function findRowPath(
  owner: Values,
  row: Values | undefined,
  table: SharedTable = getSharedTable("projects"),
): JsonPath | undefined {
  if (owner === row) return [];
  for (const childTable of listChildTables(table)) {
    for (const [index, child] of listNestedRows(owner, childTable.listName).entries()) {
      const innerPath = findRowPath(child, row, childTable);
      if (innerPath) return [childTable.listName, index, ...innerPath];
    }
  }
}

function createNumbering(tasks: Values[]): TaskNumbering {
  const idsByNumber = new Map(tasks.map(({ id, number }) => [Number(number), String(id)]));
  const numbersById = new Map(idsByNumber.entries().map(([number, id]) => [id, number]));
  return { findTaskId: (number) => idsByNumber.get(number), findTaskNumber: (id) => numbersById.get(id) };
}

function addSnapshot(tx: Tx, { id, snapshot }: Values): void {
  tx.db.run("INSERT OR IGNORE INTO snapshots (run_id, content) VALUES (?, ?)", String(id), JSON.stringify(snapshot));
}
