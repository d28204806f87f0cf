import type { Database } from "../../../store/database.ts";
import { findChangeIdByKeyPrefix, forEachChangeWithTerm } from "../../history/storage.ts";
import type { QueryMatches, SignalColumns } from "../files/candidate_set.ts";
import { computeIdf, computeMax, saturateFrequency } from "../scoring/math.ts";
import type { Signal } from "../scoring/weights.ts";
import type { ResolvedChange } from "./changes.ts";

/** The weight of a change in `recentChurn` decays to 1/e at this age. */
const RECENT_AGE = 100;
/** Greater than the logarithm of any age. */
const MAX_LOG_AGE = 11;
/** The weight of a term in a message's body, relative to one in its subject. */
const BODY_WEIGHT = 0.6;
/** The weight in `similarChanges` of a change without a test, which is less often a fix. */
const UNTESTED_WEIGHT = 0.25;
const TYPICAL_CHANGES_PER_FILE = 30;
const ISSUE_NUMBER = /(?<=#|\/(?:issues|pull|ticket)\/)\d{3,6}\b/g;
/** A link to a file at some commit does not refer to that commit's change. */
const COMMIT_HASH = /(?<!\/blob\/)\b[\da-f]{7,64}\b/g;
const MAX_CITATIONS = 20;

/**
 * Returns the signals that follow from how often each file changed, and from the messages of those changes.
 * Sets the `similarity` of each of `changes`.
 */
export function computeHistorySignals(
  database: Database,
  changes: ResolvedChange[],
  { table: { files, paths }, terms, query }: QueryMatches,
): SignalColumns {
  const createColumn = (): Float32Array => new Float32Array(files.size);
  const [changeCounts, weightedCounts, recentCounts, lastChange, fileAge] = Array.from({ length: 5 }, createColumn);
  for (const { fileIndexes, fileShare, sourceShare, recency, age } of changes) {
    const [logAge, recentWeight] = [Math.log(2 + age) / MAX_LOG_AGE, sourceShare * Math.exp(-age / RECENT_AGE)];
    for (const file of fileIndexes) {
      changeCounts[file] += fileShare;
      weightedCounts[file] += fileShare * recency;
      recentCounts[file] += recentWeight;
      lastChange[file] ||= 1 - logAge;
      fileAge[file] = logAge;
    }
  }

  const changesById = new Map(changes.map((change) => [change.id, change]));
  const findChanges = (term: string): [ResolvedChange, weight: number][] => {
    const postings: [ResolvedChange, weight: number][] = [];
    forEachChangeWithTerm(database, term, (id, isInSubject) => {
      const change = changesById.get(id);
      if (change) postings.push([change, isInSubject ? 1 : BODY_WEIGHT]);
    });
    return postings;
  };
  const [textMatches, titleMatches] = [new Float32Array(changes.length), new Float32Array(changes.length)];
  const [titleHistory, termCounts] = Array.from({ length: 2 }, createColumn);
  for (const { text, textWeight, traits: { inTitle } } of terms) {
    const postings = findChanges(text);
    const idf = computeIdf(postings.length, changes.length);
    const changedFiles: number[] = [];
    for (const [{ age, fileIndexes, fileShare, lengthNorm }, weight] of postings) {
      textMatches[age] += textWeight * idf * weight * lengthNorm;
      if (!inTitle) continue;
      titleMatches[age] += idf * weight * lengthNorm;
      for (const file of fileIndexes) {
        if (termCounts[file] === 0) changedFiles.push(file);
        termCounts[file] += weight * fileShare;
      }
    }
    for (const file of changedFiles) {
      const relativeLength = changeCounts[file] / TYPICAL_CHANGES_PER_FILE;
      titleHistory[file] += idf * saturateFrequency(termCounts[file], 1.2, relativeLength);
      termCounts[file] = 0;
    }
  }

  const [similarShare, similarTitles, similarChanges] = Array.from({ length: 3 }, createColumn);
  const maxTextMatch = computeMax(textMatches);
  for (const change of changes) {
    const { age, fileIndexes, fileShare, sourceShare, hasTest, recency } = change;
    if (textMatches[age] === 0) continue;
    const similarity = change.similarity = (textMatches[age] / maxTextMatch) ** 2;
    for (const file of fileIndexes) {
      similarShare[file] += fileShare * recency * similarity / (weightedCounts[file] + 2);
      // The higher power lets a few close matches outweigh many weak ones.
      similarTitles[file] += fileShare * recency * titleMatches[age] ** 4;
      similarChanges[file] += sourceShare * recency * (hasTest ? 1 : UNTESTED_WEIGHT) * similarity * similarity;
    }
  }

  const citedChange = createColumn();
  const listCitations = (pattern: RegExp): string[] => [...new Set(query.text.match(pattern))].slice(0, MAX_CITATIONS);
  const citations = [
    ...listCitations(ISSUE_NUMBER).map((number) => findChanges(number).map(([change]) => change)),
    ...listCitations(COMMIT_HASH).map((hash) => changesById.get(findChangeIdByKeyPrefix(database, hash)!))
      .map((change) => change ? [change] : []),
  ];
  for (const cited of citations) {
    for (const { fileIndexes, fileShare } of cited) {
      const value = fileShare / Math.sqrt(cited.length);
      for (const file of fileIndexes) citedChange[file] = Math.max(citedChange[file], value);
    }
  }

  const normalize = (values: Float32Array): Float32Array => {
    const max = computeMax(values.filter((_, file) => paths.getKind(file) === "source")) || computeMax(values) || 1;
    return values.map((value) => Math.min(1, value / max));
  };
  return new Map<Signal, Float32Array>([
    ["similarShare", normalize(similarShare.map(Math.sqrt))],
    ["similarTitles", normalize(similarTitles.map(Math.sqrt))],
    ["similarChanges", normalize(similarChanges.map(Math.sqrt))],
    ["titleHistory", normalize(titleHistory)],
    ["citedChange", citedChange],
    ["lastChange", lastChange],
    ["age", fileAge],
    ["churn", weightedCounts.map((count) => Math.log1p(count) / 4)],
    ["recentChurn", recentCounts.map((count) => Math.log1p(count) / 3)],
  ]);
}
