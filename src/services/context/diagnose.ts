import { citeCommand, createHint } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { findAlwaysRecordsBudgetError } from "../../domain/context/budget.ts";
import { diagnoseRecords, type Finding } from "../../domain/context/doctor.ts";
import { listAlwaysRecords, RECORD_TABLE } from "../../domain/context/records.ts";
import { canListPrivate, UNLIMITED_PAGE } from "../../domain/entries/access.ts";
import { formatEntryLabel } from "../../domain/entries/entry_table.ts";
import { type EntryFilter, listEntries } from "../../domain/entries/search.ts";
import { formatStaleness } from "../../domain/knowledge/freshness.ts";
import { KNOWLEDGE_TABLE, type KnowledgeItem } from "../../domain/knowledge/items.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import type { Tx } from "../../store/store.ts";
import { createFreshnessChecker } from "../knowledge/source_hashes.ts";
import type { ProjectScope } from "../runtime/project_scope.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Returns the findings for the records and current knowledge of `project`, errors first. */
export async function diagnoseContext(
  context: ServiceContext,
  { project, checkout }: ProjectScope,
): Promise<Finding[]> {
  const buildFilter = (...status: string[]): EntryFilter => ({
    allowedValues: { status },
    includePrivate: canListPrivate(context.actor),
  });
  const { records, items, budget, budgetFindings } = await context.read((tx) => ({
    records: listEntries(tx, RECORD_TABLE, project.id, buildFilter("active", "expired"), UNLIMITED_PAGE).entries,
    items: listEntries(tx, KNOWLEDGE_TABLE, project.id, buildFilter("current"), UNLIMITED_PAGE).entries,
    budget: getProjectConfig(tx, project.id).budget_records,
    budgetFindings: findBudgetOverruns(tx, project.id),
  }));
  const files = checkout && records.some(({ paths }) => paths.length > 0)
    ? [...(await scanFiles(context, checkout)).files.keys()]
    : undefined;
  return [
    ...budgetFindings,
    ...diagnoseRecords(records, budget, files),
    ...await findStaleItems(items, checkout),
  ]
    .sort((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
}

function findBudgetOverruns(tx: Tx, projectId: string): Finding[] {
  const budgetError = findAlwaysRecordsBudgetError(tx, projectId);
  if (!budgetError) return [];
  const ids = listAlwaysRecords(tx, projectId).map(({ id }) => id);
  return [{
    kind: "over_budget",
    severity: "error",
    ids,
    message: `Every claim fails. ${budgetError.message}`,
    hint: budgetError.structuredHint,
  }];
}

async function findStaleItems(items: KnowledgeItem[], checkout: string | undefined): Promise<Finding[]> {
  const loadFreshness = createFreshnessChecker(checkout);
  const findings: Finding[] = [];
  for (const item of items) {
    const freshness = await loadFreshness(item.sources);
    if (!freshness.stale) continue;
    findings.push({
      kind: "stale_knowledge",
      severity: "warning",
      ids: [item.id],
      message: `${formatEntryLabel(item)} ${formatStaleness(freshness)}.`,
      hint: createHint`Update it, or if it still holds, say so with ${
        citeCommand("knowledge review", { id: getShortId(item.id) })
      }.`,
    });
  }
  return findings;
}
