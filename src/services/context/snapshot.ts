import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import type { NearestTest, OutlineEntry, Snippet } from "../../code/ranking/snippets/results.ts";
import { listRequiredRecords } from "../../domain/context/budget.ts";
import { type DeliveredRecord, selectRecords } from "../../domain/context/selection.ts";
import type { BudgetUsage, OmittedEntry } from "../../domain/entries/delivery.ts";
import { type DeliveredKnowledgeItem, findKnowledgeCandidates } from "../../domain/knowledge/selection.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { Task } from "../../domain/task/tasks.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { loadKnowledgeSummaries } from "../knowledge/summaries.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** The exact context delivered to a run. It contains no task state. */
export interface Snapshot {
  records: DeliveredRecord[];
  /** The 20 highest-ranked paths, in rank order. */
  files: string[];
  /** The first of `files`, which path rules are matched against. Snapshots of version 0.1.0 lack the optional fields. */
  likely_files?: string[];
  retrieval: Snippet[];
  /** The most probable definitions after those in `retrieval`. */
  outline?: OutlineEntry[];
  nearest_test?: NearestTest | null;
  knowledge: DeliveredKnowledgeItem[];
  /** The sum of the bytes used in the three budgets. */
  bytes: number;
  budgets: Record<"records" | "code" | "knowledge", BudgetUsage>;
  /** The highest-ranked relevant records and items that did not fit in their budgets. */
  left_out: OmittedEntry[];
  left_out_total: number;
  /** The reason given for `without_retrieval`, or null if code was retrieved. */
  override_reason: string | null;
}

/** Controls the contents of a snapshot. */
export interface SnapshotRequest {
  /** Records to deliver whatever their rank. */
  context_id?: string[];
  context_limit?: number;
  without_retrieval?: boolean;
  override_reason?: string;
}

/**
 * Selects the records, code and knowledge for one run of `task`. It writes only to the code index.
 * `scan` is the state of the checkout that the code was retrieved from, or undefined if none was retrieved.
 */
export async function prepareSnapshot(
  context: ServiceContext,
  projectCheckout: ProjectCheckout,
  task: Pick<Task, "title" | "description" | "acceptance_criteria" | "labels">,
  input: SnapshotRequest,
): Promise<{ snapshot: Snapshot; scan: Scan | undefined }> {
  const { context_id: references = [], context_limit: limit, without_retrieval, override_reason } = input;
  if (without_retrieval && !override_reason) {
    const hint = createHint`Add ${citeArgument("override_reason")}, or better, repair the index with ${
      citeCommand("index rebuild")
    }.`;
    throw new UsageError("without_retrieval requires override_reason.", hint, { field: "override_reason" });
  }
  const { id } = projectCheckout.project;
  const codeLimit = await context.read((tx) => {
    // Throws if the required records are invalid, so that a failing claim does not wait for the index.
    listRequiredRecords(tx, id, references);
    return getProjectConfig(tx, id).budget_code;
  });
  const body = `${task.description}\n\n${task.acceptance_criteria}`.trim();
  const code = without_retrieval ? undefined : await (await import("./retrieve_code.ts"))
    .retrieveProjectCode(context, projectCheckout, { title: task.title, body }, codeLimit);
  const { files = [], likelyFiles = [], snippets = [], outline = [], usedBytes: used = 0, scan } = code ?? {};

  const topic = { title: [task.title, ...task.labels].join("\n"), body };
  const { records, candidates } = await context.read((tx) => ({
    records: selectRecords(tx, id, { topic, files: likelyFiles, references, limit }),
    candidates: findKnowledgeCandidates(tx, id, topic, files),
  }));
  const knowledge = await loadKnowledgeSummaries(candidates, projectCheckout.checkout);
  const snapshot = {
    records: records.delivered,
    files,
    likely_files: likelyFiles,
    retrieval: snippets,
    outline,
    nearest_test: code?.nearestTest ?? null,
    knowledge: knowledge.delivered,
    bytes: records.usage.used + used + knowledge.usage.used,
    budgets: { records: records.usage, code: { used, limit: codeLimit }, knowledge: knowledge.usage },
    left_out: [...records.omitted, ...knowledge.omitted],
    left_out_total: records.omittedCount + knowledge.omittedCount,
    override_reason: without_retrieval ? override_reason! : null,
  };
  return { snapshot, scan };
}
