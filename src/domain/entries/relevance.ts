import type { Tx } from "../../store/store.ts";
import { STOP_WORDS } from "../../text/stop_words.ts";
import { splitQueryWords, stemWord } from "../../text/tokenizer.ts";
import { buildAcceptedCondition, type Entry, type EntryTable } from "./entry_table.ts";

const WEIGHTS = {
  /** Weight of a term in the task's title or labels, relative to one in its body. */
  inTaskTitle: 2,
  /** Weight of a term in the entry's title or tags, relative to one in its body. */
  inEntryTitle: 2,
  /** Length normalization: body matches score half at this entry size, because long entries match by chance. */
  halfWeightBytes: 8000,
};

const MAX_TERMS = 200;
/** Only the highest-weighted terms are scored. Frequent terms barely affect ranking and are the most expensive. */
const MAX_SCORED_TERMS = 64;
const MAX_TOPIC_LENGTH = 20_000;
/** Matches after this many must score at least MIN_SCORE_RATIO of the best score. */
const UNFILTERED_MATCH_COUNT = 8;
const MIN_SCORE_RATIO = 0.2;
const MAX_REASON_WORDS = 3;

/** The task text that entries are matched against. */
export interface Topic {
  title: string;
  body: string;
}

export interface Match {
  seq: number;
  bytes: number;
  score: number;
  /** The topic words that the entry contains, by descending weight. */
  words: string[];
}

/** SQL expressions over entry `e`: eligible is the filter condition, and weight is the score multiplier. */
export interface RankingFilter {
  eligible: string;
  weight: string;
}

/**
 * Returns the project's entries that share discriminative terms with topic, by descending score. FTS5's bm25 is
 * unsuitable: it gives no weight to a term in half of the rows, which among three records is any term that two share.
 */
export function matchTopic<Item extends Entry>(
  tx: Tx,
  entryTable: EntryTable<Item>,
  projectId: string,
  topic: Topic,
  { eligible, weight }: RankingFilter,
): Match[] {
  const [rows] = tx.db.objects<[seq: number, bytes: number, weight: number][]>(
    `SELECT json_group_array(json_array(e.seq, e.bytes, ${weight})) FROM ${entryTable.table} e
     WHERE e.project_id = :project AND ${eligible} AND ${buildAcceptedCondition(tx)}`,
    { project: projectId, now: tx.now },
  );
  if (rows.length === 0) return [];
  const matches = new Map(
    rows.map(([seq, bytes, weight]) => [seq, { seq, bytes, weight, score: 0, words: [] as string[] }]),
  );
  const searchTable = `${entryTable.table}_search`;
  const findMatchingSeqs = (query: string): number[] =>
    tx.db.objects<number[]>(
      `SELECT json_group_array(rowid) FROM ${searchTable} WHERE ${searchTable} MATCH ?`,
      query,
    )[0];

  const weightedTerms = [...extractTerms(topic)].map(([term, { word, weight }]) => {
    const seqs = findMatchingSeqs(`"${term}"`).filter((seq) => matches.has(seq));
    return { term, word, seqs, value: weight * Math.log(1 + (rows.length - seqs.length + 0.5) / (seqs.length + 0.5)) };
  }).filter(({ seqs }) => seqs.length > 0).sort((a, b) => b.value - a.value).slice(0, MAX_SCORED_TERMS);
  for (const { term, word, seqs, value } of weightedTerms) {
    const titleMatches = new Set(findMatchingSeqs(`title : "${term}"`));
    for (const seq of seqs) {
      const match = matches.get(seq)!;
      const fieldWeight = titleMatches.has(seq)
        ? WEIGHTS.inEntryTitle
        : 1 / (1 + match.bytes / WEIGHTS.halfWeightBytes);
      match.score += value * fieldWeight * match.weight;
      if (match.words.length < MAX_REASON_WORDS) match.words.push(word);
    }
  }
  return matches.values().filter(({ score }) => score > 0).toArray()
    .sort((a, b) => b.score - a.score || b.seq - a.seq)
    .filter(({ score }, index, [best]) => index < UNFILTERED_MATCH_COUNT || score >= best.score * MIN_SCORE_RATIO);
}

export function formatMatchReason({ words }: Match): string {
  return `matches ${words.map((word) => word.normalize()).join(", ")}`;
}

/** Maps index terms to the topic's words and weights, title words first. Skips stop words and numbers below 100. */
function extractTerms({ title, body }: Topic): Map<string, { word: string; weight: number }> {
  const terms = new Map<string, { word: string; weight: number }>();
  for (const [text, weight] of [[title, WEIGHTS.inTaskTitle], [body, 1]] as const) {
    for (
      const word of splitQueryWords(text.slice(0, MAX_TOPIC_LENGTH)).flatMap(({ full, parts }) => [full, ...parts])
    ) {
      if (terms.size === MAX_TERMS) return terms;
      if (!STOP_WORDS.has(word) && !/^\d{1,2}$/.test(word)) terms.getOrInsert(stemWord(word), { word, weight });
    }
  }
  return terms;
}
