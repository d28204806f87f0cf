import type { SharedTable, Values } from "../rows/shared_table.ts";
import { isJsonEqual } from "../rows/table.ts";
import { type Change, generateChangeId, hashToChangeId } from "./change.ts";
import { findMentions, type TaskNumbering } from "./mentions.ts";
import type { RowLog } from "./row_log.ts";

const EPOCH = new Date(0).toISOString();
const NON_WORK_ACTIONS: unknown[] = ["deleted", "restored", "conflict", "imported"];

/** Returns the number of events or revisions in `history` that record work, which a deletion must not hide unseen. */
export function countWork(history: Values[]): number {
  return history.filter(({ kind, action }) => !NON_WORK_ACTIONS.includes(kind ?? action)).length;
}

/** Returns the first change of a row. It depends only on the arguments, so equal rows have equal roots in any store. */
export function createRootChange(
  table: SharedTable,
  rowId: string,
  values: Values,
  history: Values[],
  numbering: TaskNumbering,
): Change {
  const historyIdsByField = new Map<string, string[]>();
  for (const historyRow of history) {
    for (const field of table.declaration.history!.listChangedFields(historyRow)) {
      if (table.rules.has(field)) historyIdsByField.getOrInsert(field, []).push(String(historyRow.id));
    }
  }
  const content = {
    at: String(values.updated_at ?? values.created_at ?? values.started_at ?? EPOCH),
    values: table.omitDefaults(values),
    history: historyIdsByField.size > 0
      ? Object.fromEntries([...historyIdsByField].sort().map(([field, ids]) => [field, ids.sort()]))
      : undefined,
    work_count: values.deleted_at ? countWork(history) : undefined,
    mentions: findMentions(table, values, numbering),
  };
  return { table: table.name, row: rowId, id: hashToChangeId(JSON.stringify(content)), ...content };
}

/** Returns the entries of `values` that differ from `base`, in the representation of a change that is not a root. */
export function diffValues(table: SharedTable, base: Values, values: Values): Values {
  const difference: Values = {};
  for (const [field, rule] of table.rules) {
    const [from, to] = [base[field], values[field]];
    if (rule.type === "counter") {
      if (Number(to) > Number(from)) difference[field] = Number(to) - Number(from);
    } else if (rule.type === "map") {
      const entries = Object.keys({ ...from as Values, ...to as Values })
        .filter((key) => !isJsonEqual((from as Values)[key], (to as Values)[key]))
        .map((key) => [key, (to as Values)[key] ?? null]);
      if (entries.length > 0) difference[field] = Object.fromEntries(entries);
    } else {
      for (const name of [field, ...rule.with ?? []]) {
        if (!isFieldEqual(table, name, base[name], values[name])) difference[name] = values[name];
      }
    }
  }
  return difference;
}

export function hasEqualFields(table: SharedTable, a: Values, b: Values): boolean {
  for (const field in table.fields) if (!isJsonEqual(a[field], b[field])) return false;
  return true;
}

/** A computed set is stored as rows, which have no order. */
export function isFieldEqual(table: SharedTable, field: string, a: unknown, b: unknown): boolean {
  const isUnordered = Array.isArray(a) && Array.isArray(b) && field in (table.declaration.computed ?? {});
  return isUnordered ? isJsonEqual(a.toSorted(), b.toSorted()) : isJsonEqual(a, b);
}

/** Returns a change that follows all of `rowLog` and writes `edit`, with the fields that change together with it. */
export function createChange(
  rowLog: RowLog,
  edit: Values,
  properties: Pick<Change, "at" | "machine" | "work_count" | "displaced">,
): Change {
  const { table } = rowLog;
  const base = rowLog.computeValues();
  const values: Values = {};
  let added: Change["added"];
  for (const [field, rule] of table.rules) {
    const fields = [field, ...rule.with ?? []];
    if (!fields.some((name) => name in edit)) continue;
    for (const name of fields) values[name] = name in edit ? edit[name] : base[name];
    if (rule.type !== "set") continue;
    const addedElements = new Set(edit[field] as string[]).difference(new Set(base[field] as string[]));
    if (addedElements.size > 0) (added ??= {})[field] = [...addedElements];
  }
  return {
    ...{ table: table.name, row: rowLog.rowId, id: generateChangeId() },
    parents: rowLog.listHeads().map(({ id }) => id),
    depth: (rowLog.changes.at(-1)!.depth ?? 0) + 1,
    ...properties,
    values,
    added,
    mentions: findMentions(table, values, rowLog.numbering),
  };
}

/** Returns the edit that deletes a row of the deletable `table`. */
export function buildDeletion(table: SharedTable): Values {
  return Object.fromEntries(Object.keys(table.fields).map((field) => [field, null]));
}
