import type { Tx } from "../../store/store.ts";
import { MAX_LISTED_OMISSIONS } from "../entries/delivery.ts";
import { buildAcceptedCondition, listEntriesBySeq } from "../entries/entry_table.ts";
import { formatMatchReason, matchTopic, type Topic } from "../entries/relevance.ts";
import { getProjectConfig } from "../project/config.ts";
import type { Freshness } from "./freshness.ts";
import { KNOWLEDGE_TABLE, type KnowledgeItem } from "./items.ts";

/** The summary of a knowledge item that is delivered to a run, from which the agent decides whether to read it. */
export interface DeliveredKnowledgeItem
  extends Pick<KnowledgeItem, "id" | "revision" | "kind" | "title" | "summary">, Freshness {
  bytes: number;
  why: string;
}

/** The knowledge items relevant to a task, before their source files are checked for changes. */
export interface KnowledgeCandidates {
  candidates: { item: KnowledgeItem; why: string }[];
  total: number;
  limit: number;
}

export const DELIVERABLE_SQL = "e.status = 'current' AND e.deleted_at IS NULL AND NOT e.private";
/** Assumed bytes per line when deriving the maximum candidate count from the budget. */
const ESTIMATED_MIN_LINE_BYTES = 64;
/** An item with a source among this many top-ranked files is relevant even without a text match. */
const TOP_FILE_COUNT = 5;
/** Score for a source that is the top-ranked file, relative to the best text match. */
const SOURCE_WEIGHT = 0.75;

export function findKnowledgeCandidates(tx: Tx, projectId: string, topic: Topic, files: string[]): KnowledgeCandidates {
  const limit = getProjectConfig(tx, projectId).budget_knowledge;
  const matches = matchTopic(tx, KNOWLEDGE_TABLE, projectId, topic, { eligible: DELIVERABLE_SQL, weight: "1" });
  const candidates = new Map(
    matches.map((match) => [match.seq, { score: match.score / matches[0].score, why: formatMatchReason(match) }]),
  );
  const sourceMatches = tx.db.all<{ seq: number; file: string }>(
    `SELECT e.seq, source.value ->> 'ref' AS file FROM knowledge e, json_each(e.sources) source
     WHERE e.project_id = ? AND e.sources <> '[]' AND ${DELIVERABLE_SQL} AND ${buildAcceptedCondition(tx)}
       AND file IN (SELECT value FROM json_each(?))`,
    projectId,
    JSON.stringify(files.slice(0, TOP_FILE_COUNT)),
  );
  for (const { seq, file } of sourceMatches) {
    candidates.getOrInsert(seq, { score: 0, why: `drawn from ${file}` }).score += SOURCE_WEIGHT /
      (1 + files.indexOf(file));
  }
  const topCandidates = [...candidates].sort(([, a], [, b]) => b.score - a.score)
    .slice(0, limit / ESTIMATED_MIN_LINE_BYTES + MAX_LISTED_OMISSIONS);
  const items = listEntriesBySeq(tx, KNOWLEDGE_TABLE, topCandidates.map(([seq]) => seq));
  return {
    candidates: items.map((item, index) => ({ item, why: topCandidates[index][1].why })),
    total: candidates.size,
    limit,
  };
}
