import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { KIB } from "../../base/limits.ts";
import type { Tx } from "../../store/store.ts";
import { formatList } from "../../text/format.ts";
import { findEntry, formatEntryLabel, formatEntryName, formatShowCommand } from "../entries/entry_table.ts";
import { getProjectConfig } from "../project/config.ts";
import { type ContextRecord, listAlwaysRecords, RECORD_TABLE } from "./records.ts";

export function sumBytes(entries: { bytes: number }[]): number {
  return entries.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Returns the `always` records and those in references. Throws if one cannot be delivered; none is ever omitted. */
export function listRequiredRecords(tx: Tx, projectId: string, references: string[]): ContextRecord[] {
  const requested = references.map((reference) => requireActive(findEntry(tx, RECORD_TABLE, projectId, reference)));
  const records = [
    ...new Map([...listAlwaysRecords(tx, projectId), ...requested].map((record) => [record.id, record])).values(),
  ];
  const error = createBudgetError(records, getProjectConfig(tx, projectId).budget_records);
  if (error) throw error;
  return records;
}

/** Returns the error that every claim throws while the project's `always` records exceed budget_records. */
export function findAlwaysRecordsBudgetError(tx: Tx, projectId: string): IstokError | undefined {
  return createBudgetError(listAlwaysRecords(tx, projectId), getProjectConfig(tx, projectId).budget_records);
}

function createBudgetError(records: ContextRecord[], budget: number): IstokError | undefined {
  const requiredBytes = sumBytes(records);
  if (requiredBytes <= budget) return undefined;
  const bySize = records.toSorted((a, b) => b.bytes - a.bytes);
  const names = bySize.map((record) => `${formatEntryLabel(record)} (${record.bytes} bytes)`);
  const largestAlwaysRecord = bySize.find((record) => record.delivery === "always" && !record.private);
  const hint = largestAlwaysRecord && largestAlwaysRecord === bySize[0]
    ? createHint`Shorten some, or have one ranked: ${
      citeCommand("context update", { id: getShortId(largestAlwaysRecord.id), delivery: "ranked" })
    }.`
    : createHint`Ask for fewer records with ${citeArgument("context_id")}, or shorten them.`;
  const raiseBudgetCommand = citeCommand("project config", {
    key: "budget_records",
    value: `${Math.ceil(requiredBytes / KIB)}KiB`,
  });
  return new IstokError(
    "context_budget",
    `The records that a claim must deliver take ${requiredBytes} bytes, and the budget is ${budget}: ${
      formatList(names)
    }.`,
    createHint`${hint} ${citeCommand("context doctor")} shows more, and ${raiseBudgetCommand} raises the budget.`,
    {
      needed: requiredBytes,
      budget,
      records: bySize.map(({ id, title, bytes, revision }) => ({ id, title, bytes, revision })),
    },
  );
}

function requireActive(record: ContextRecord): ContextRecord {
  if (record.status === "active") return record;
  const hint = record.superseded_by
    ? createHint`Ask for its successor instead: ${citeArgument("context_id", getShortId(record.superseded_by))}.`
    : createHint`Leave it out of ${citeArgument("context_id")}, or see ${formatShowCommand(RECORD_TABLE, record)}.`;
  const message = `${formatEntryName(RECORD_TABLE, record)} is ${record.status}, so it cannot be delivered.`;
  throw new IstokError("invalid_argument", message, hint, { id: record.id, status: record.status });
}
