/** A record with path globs is delivered once a run changes a matching file, if its claim did not include it. */
import { createGlobMatcher } from "../../base/globs.ts";
import { type ContextRecord, listPathScopedRecords } from "../../domain/context/records.ts";
import { type DeliveredRecord, toDeliveredRecord } from "../../domain/context/selection.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import { getRecordKey, listDeliveredKeys, recordDeliveries } from "../../domain/run/deliveries.ts";
import { isRunOwner } from "../../domain/run/leases.ts";
import type { FileChange } from "../../domain/run/manifests.ts";
import type { Run } from "../../domain/run/runs.ts";
import { findSnapshot } from "../../domain/run/snapshots.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { loadOwnWork } from "../diff/own_work.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

export interface TriggeredRules {
  /** The records that cover a file which the run has changed, and that the caller had not been sent. */
  new_rules: DeliveredRecord[];
}

/**
 * Returns the triggered records that fit in budget_records and marks them as delivered, so the caller must send them.
 * It scans the checkout only if the run's `changes` are omitted and an undelivered record has globs.
 */
export async function takeTriggeredRules(
  context: ServiceContext,
  run: Run | undefined,
  changes?: FileChange[],
): Promise<TriggeredRules> {
  const undelivered = run ? await context.read((tx) => listUndeliveredRecords(tx, run)) : [];
  if (!run || undelivered.length === 0 || !statIfPresent(run.checkout)) return { new_rules: [] };
  changes ??= (await loadOwnWork(context, run, await scanFiles(context, run.checkout))).changes;
  const budgetBytes = await context.read((tx) => getProjectConfig(tx, run.project_id).budget_records);
  const rules = selectTriggeredRecords(undelivered, changes.map(({ path }) => path), budgetBytes);
  if (rules.length > 0) await context.write((tx) => recordDeliveries(tx, run.id, rules.map(getRecordKey)));
  return { new_rules: rules };
}

/** A run that `task done` opened has no snapshot: its caller asked for no context. */
function listUndeliveredRecords(tx: Tx, run: Run): ContextRecord[] {
  const records = listPathScopedRecords(tx, run.project_id);
  if (records.length === 0 || !isRunOwner(tx, run, [run.checkout])) return [];
  const snapshot = findSnapshot<{ records: DeliveredRecord[] }>(tx, run.id);
  const deliveredKeys = listDeliveredKeys(tx, run.id).union(new Set(snapshot?.records.map(getRecordKey)));
  return snapshot ? records.filter((record) => !deliveredKeys.has(getRecordKey(record))) : [];
}

function selectTriggeredRecords(
  records: ContextRecord[],
  changedPaths: string[],
  budgetBytes: number,
): DeliveredRecord[] {
  const selected: DeliveredRecord[] = [];
  let remainingBytes = budgetBytes;
  for (const record of records) {
    const path = changedPaths.find(createGlobMatcher(record.paths));
    if (!path || (record.bytes > remainingBytes && selected.length > 0)) continue;
    remainingBytes -= record.bytes;
    selected.push(toDeliveredRecord(record, `its path covers ${path}`));
  }
  return selected;
}
