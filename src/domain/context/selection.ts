import { createGlobMatcher } from "../../base/globs.ts";
import type { Tx } from "../../store/store.ts";
import { type Delivery, MAX_LISTED_OMISSIONS } from "../entries/delivery.ts";
import { buildAcceptedCondition, listEntriesBySeq } from "../entries/entry_table.ts";
import { formatMatchReason, matchTopic, type Topic } from "../entries/relevance.ts";
import { getProjectConfig } from "../project/config.ts";
import { listRequiredRecords, sumBytes } from "./budget.ts";
import { type ContextRecord, DELIVERABLE_SQL, RECORD_TABLE } from "./records.ts";

/** A context record as delivered to a run. */
export interface DeliveredRecord
  extends Pick<ContextRecord, "id" | "revision" | "kind" | "title" | "body" | "delivery" | "private" | "bytes"> {
  why: string;
}

export interface RecordRequest {
  topic: Topic;
  /** The files that the task is likely to change, best first. */
  files: string[];
  /** IDs of explicitly requested records. */
  references: string[];
  /** Ranked records are added only while the total record count is below this limit. */
  limit?: number;
}

interface Candidate {
  seq: number;
  bytes: number;
  score: number;
  why: string;
}

/** Each priority level multiplies the score by 1.5. */
const PRIORITY_WEIGHT_SQL =
  "CASE e.priority WHEN 0 THEN 2.25 WHEN 1 THEN 1.5 WHEN 2 THEN 1 WHEN 3 THEN 0.67 ELSE 0.44 END";
/** A glob that matches the top-ranked file scores as much as the best text match; at this file rank, half as much. */
const HALF_WEIGHT_FILE_RANK = 8;

/** Returns the required records, then the most relevant records that fit in budget_records. */
export function selectRecords(tx: Tx, projectId: string, request: RecordRequest): Delivery<DeliveredRecord> {
  const limit = getProjectConfig(tx, projectId).budget_records;
  const required = listRequiredRecords(tx, projectId, request.references);
  const selected: Candidate[] = [];
  const omitted: Candidate[] = [];
  let usedBytes = sumBytes(required);
  for (const candidate of findCandidates(tx, projectId, request, required)) {
    if (required.length + selected.length >= (request.limit ?? Infinity)) {
      omitted.push({ ...candidate, why: "over the limit on records" });
    } else if (usedBytes + candidate.bytes > limit) omitted.push({ ...candidate, why: "over the budget" });
    else {
      selected.push(candidate);
      usedBytes += candidate.bytes;
    }
  }
  const loadRecords = (candidates: Candidate[]): DeliveredRecord[] =>
    listEntriesBySeq(tx, RECORD_TABLE, candidates.map(({ seq }) => seq)).map((record, index) =>
      toDeliveredRecord(record, candidates[index].why)
    );
  return {
    delivered: [
      ...required.map((record) =>
        toDeliveredRecord(record, record.delivery === "always" && !record.private ? "always" : "requested")
      ),
      ...loadRecords(selected),
    ],
    usage: { used: usedBytes, limit },
    omitted: loadRecords(omitted.slice(0, MAX_LISTED_OMISSIONS))
      .map(({ id, title, bytes, why }) => ({ type: "record", id, title, bytes, why })),
    omittedCount: omitted.length,
  };
}

/** Returns records that share terms with topic or have a glob that matches one of files, by descending score. */
function findCandidates(
  tx: Tx,
  projectId: string,
  { topic, files }: RecordRequest,
  requiredRecords: ContextRecord[],
): Candidate[] {
  const rankingFilter = { eligible: `e.delivery = 'ranked' AND ${DELIVERABLE_SQL}`, weight: PRIORITY_WEIGHT_SQL };
  const candidates = new Map(
    matchTopic(tx, RECORD_TABLE, projectId, topic, rankingFilter).map((match, _index, [best]): [number, Candidate] => [
      match.seq,
      { seq: match.seq, bytes: match.bytes, score: match.score / best.score, why: formatMatchReason(match) },
    ]),
  );
  const [pathScopedRows] = tx.db.objects<[seq: number, bytes: number, weight: number, globs: string[]][]>(
    `SELECT json_group_array(json_array(e.seq, e.bytes, ${PRIORITY_WEIGHT_SQL}, json(e.paths))) FROM records e
     WHERE e.project_id = :project AND e.paths <> '[]' AND ${DELIVERABLE_SQL} AND ${buildAcceptedCondition(tx)}`,
    { project: projectId, now: tx.now },
  );
  const ranks = new Map<string, number>();
  const findFileRank = (glob: string): number => files.findIndex(createGlobMatcher([glob]));
  for (const [seq, bytes, weight, globs] of pathScopedRows) {
    const rank = Math.min(
      ...globs.map((glob) => ranks.getOrInsertComputed(glob, findFileRank)).filter((index) => index >= 0),
    );
    if (rank === Infinity) continue;
    const score = (candidates.get(seq)?.score ?? 0) + weight / (1 + rank / HALF_WEIGHT_FILE_RANK);
    candidates.set(seq, { seq, bytes, score, why: `its path covers ${files[rank]}` });
  }
  for (const { id } of requiredRecords) candidates.delete(tx.db.value("SELECT seq FROM records WHERE id = ?", id)!);
  return [...candidates.values()].sort((a, b) => b.score - a.score || b.seq - a.seq);
}

export function toDeliveredRecord(record: ContextRecord, why: string): DeliveredRecord {
  const { id, revision, kind, title, body, delivery, bytes } = record;
  return { id, revision, kind, title, body, delivery, private: record.private, bytes, why };
}
