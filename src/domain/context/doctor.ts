import { createGlobMatcher } from "../../base/globs.ts";
import { citeCommand, createHint, type HintText } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { formatList } from "../../text/format.ts";
import { buildSearchText } from "../../text/tokenizer.ts";
import { formatEntryLabel } from "../entries/entry_table.ts";
import type { ContextRecord } from "./records.ts";

export interface Finding {
  kind: "over_budget" | "oversized" | "expired" | "duplicate" | "missing_path" | "stale_knowledge";
  /** `error`: claims fail, or a record can never be delivered. */
  severity: "error" | "warning";
  /** IDs of the affected records or knowledge items. */
  ids: string[];
  message: string;
  hint: HintText;
}

/** A record larger than this fraction of the budget is reported as oversized. */
const MAX_RECORD_BUDGET_RATIO = 1 / 4;

/** Reports oversized, expired and duplicate records, and globs that match none of the checkout's files. */
export function diagnoseRecords(records: ContextRecord[], budget: number, files: string[] | undefined): Finding[] {
  const active = records.filter(({ status }) => status === "active");
  return [
    ...active.flatMap((record) => checkRecordSize(record, budget) ?? []),
    ...records.flatMap((record) => checkRecordExpiry(record) ?? []),
    ...findDuplicates(active),
    ...files ? findMissingPaths(active, files) : [],
  ];
}

function checkRecordSize(record: ContextRecord, budget: number): Finding | undefined {
  if (record.bytes <= budget * MAX_RECORD_BUDGET_RATIO) return undefined;
  const fitsBudget = record.bytes <= budget;
  const { id, revision } = record;
  return {
    kind: "oversized",
    severity: fitsBudget ? "warning" : "error",
    ids: [id],
    message: `${formatEntryLabel(record)} takes ${record.bytes} bytes, ${
      fitsBudget ? "a large part of" : "so no claim can hold it within"
    } the budget of ${budget}.`,
    hint: createHint`Shorten or split it with ${
      citeCommand("context update", { id: getShortId(id), expected_revision: revision, body: "TEXT" })
    }, and keep the detail as knowledge.`,
  };
}

function checkRecordExpiry(record: ContextRecord): Finding | undefined {
  if (record.status !== "expired") return undefined;
  const id = getShortId(record.id);
  return {
    kind: "expired",
    severity: "warning",
    ids: [record.id],
    message: `${formatEntryLabel(record)} expired at ${record.expires_at} and is not delivered.`,
    hint: createHint`Renew it with ${citeCommand("context update", { id, clear: ["expires_at"] })}, or run ${
      citeCommand("context delete", { id })
    }.`,
  };
}

/** Reports records with equal titles or equal bodies, ignoring case and punctuation. */
function findDuplicates(records: ContextRecord[]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const field of ["body", "title"] as const) {
    for (
      const [normalizedText, group] of Map.groupBy(records, (record) => buildSearchText(record[field].toLowerCase()))
    ) {
      if (!normalizedText || group.length === 1) continue;
      const ids = group.map(({ id }) => id).sort();
      const [older, newest] = [ids[0], ids.at(-1)!].map(getShortId);
      findings.getOrInsert(ids.join(), {
        kind: "duplicate",
        severity: "warning",
        ids,
        message: `${formatList(group.map(formatEntryLabel), 5)} have the same ${field}.`,
        hint: createHint`Keep one, for example with ${
          citeCommand("context update", { id: older, superseded_by: newest })
        }.`,
      });
    }
  }
  return [...findings.values()];
}

function findMissingPaths(records: ContextRecord[], files: string[]): Finding[] {
  const matchCache = new Map<string, boolean>();
  const matchesAnyFile = (glob: string): boolean => files.some(createGlobMatcher([glob]));
  return records.flatMap((record) => {
    const missing = record.paths.filter((glob) => !matchCache.getOrInsertComputed(glob, matchesAnyFile));
    return missing.length === 0 ? [] : {
      kind: "missing_path",
      severity: "warning",
      ids: [record.id],
      message: `${formatEntryLabel(record)} names paths that match no file: ${formatList(missing)}.`,
      hint: createHint`Correct them with ${
        citeCommand("context update", { id: getShortId(record.id), path: ["GLOB"] })
      }.`,
    };
  });
}
