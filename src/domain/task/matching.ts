import type { Page } from "../../store/lookup.ts";
import type { Tx } from "../../store/store.ts";
import { computeCompletionStems } from "../../text/prefix_terms.ts";
import { buildMatchExpression, extractContentWords, stemWord } from "../../text/tokenizer.ts";
import type { Word } from "../../text/words.ts";
import { buildAllLabelsCondition, type TaskFilter, type TaskList } from "./listing.ts";
import { listTasksBySeq, TASK_STATES, type TaskState } from "./tasks.ts";

const TITLE_WEIGHT = 4;
/** Lower than any bm25 score, for which lower is better. */
const NUMBER_MATCH_SCORE = -1e9;
/** A word's rows are restricted to those of the remaining candidates if it has this many times as many. */
const RESTRICTION_RATIO = 10;

export interface TaskMatch {
  seq: number;
  project_id: string;
  state: TaskState;
}

/** The sum of the matched words' scores, by task row number. */
type Scores = Map<number, number>;

export function searchTasks(tx: Tx, projectId: string, query: string, filter: TaskFilter, page: Page): TaskList {
  return listMatchedTasks(tx, findTaskMatches(tx, [projectId], query, filter), page);
}

export function listMatchedTasks(tx: Tx, matches: TaskMatch[], page: Page): TaskList {
  const seqs = matches.slice(page.offset, page.offset + page.limit).map(({ seq }) => seq);
  return { tasks: listTasksBySeq(tx, seqs), total: matches.length };
}

/**
 * Returns the tasks in which every word of query starts a word of the text or of any event, best first. `#8`, or a
 * query that is only `8`, also matches task 8. Falls back to the tasks whose title contains query.
 */
export function findTaskMatches(tx: Tx, projectIds: string[], query: string, filter: TaskFilter): TaskMatch[] {
  const matches = filterTasks(tx, scoreTasks(tx, projectIds, query), projectIds, filter);
  return matches.length > 0 ? matches : filterTasks(tx, scoreTitleFragment(tx, query), projectIds, filter);
}

function scoreTasks(tx: Tx, projectIds: string[], query: string): Scores {
  const numbers = new Set(query.matchAll(/#(\d{1,15})\b|^\s*(\d{1,15})\s*$/g).map((match) => match[1] ?? match[2]));
  // A single letter is a prefix only while it is the word being typed.
  const typedLetter = /\s(\p{L})$/u.exec(query)?.[1].toLowerCase();
  const terms = extractContentWords(query).map((word) => {
    const match = buildWordMatch(word, word.full.length > 1 || word.full === typedLetter);
    const rowCount = tx.db.value<number>("SELECT count(*) FROM task_search WHERE task_search MATCH ?", match)!;
    return { match, rowCount, numberedSeqs: numbers.has(word.full) ? findSeqsByNumber(tx, projectIds, word.full) : [] };
  });
  let scores: Scores | undefined;
  // The rarest word goes first, so that a query without a hit stops early.
  for (const { match, rowCount, numberedSeqs } of terms.sort((a, b) => a.rowCount - b.rowCount)) {
    const candidates = scores && scores.size * RESTRICTION_RATIO < rowCount ? [...scores.keys()] : undefined;
    const wordScores = scoreWord(tx, match, candidates);
    for (const seq of numberedSeqs) wordScores.set(seq, NUMBER_MATCH_SCORE);
    scores = scores ? intersectScores(scores, wordScores) : wordScores;
    if (scores.size === 0) break;
  }
  return scores ?? new Map();
}

/** An exact match satisfies more phrases than a prefix match, so bm25 ranks it higher. A number is never a prefix. */
function buildWordMatch({ full, parts }: Word, isPrefix: boolean): string {
  const exactMatch = buildMatchExpression([[full, ...parts].map(stemWord).join(" ")], "all")!;
  if (!isPrefix || /^\d+$/.test(full)) return exactMatch;
  const completions = computeCompletionStems(full).filter((stem) => stem !== stemWord(full));
  return [exactMatch, `"${full}"*`, ...completions.map((stem) => `"${stem}"`)].join(" OR ");
}

function findSeqsByNumber(tx: Tx, projectIds: string[], number: string): number[] {
  const sql = "SELECT seq FROM tasks WHERE project_id IN (SELECT value FROM json_each(?)) AND number = ?";
  return tx.db.values(sql, JSON.stringify(projectIds), Number(number));
}

/** Scores the tasks whose own row, or one of whose events' rows, satisfies the FTS5 expression `match`. */
function scoreWord(tx: Tx, match: string, candidates: number[] | undefined): Scores {
  const candidateRowsSql = `SELECT value FROM json_each(:candidates) UNION ALL
    SELECT -e.seq FROM json_each(:candidates) CROSS JOIN tasks t ON t.seq = value CROSS JOIN events e ON e.task_id = t.id`;
  const [pairs] = tx.db.objects<[seq: number, score: number][]>(
    `WITH hits AS MATERIALIZED (
       SELECT rowid AS hit, bm25(task_search, ${TITLE_WEIGHT}) AS score FROM task_search
       WHERE task_search MATCH :match ${candidates ? `AND +rowid IN (${candidateRowsSql})` : ""}
     ), best AS (
       SELECT iif(hit > 0, hit, (SELECT t.seq FROM events e JOIN tasks t ON t.id = e.task_id WHERE e.seq = -hit)) AS seq,
         min(score) AS score
       FROM hits GROUP BY 1
     )
     SELECT json_group_array(json_array(seq, score)) FROM best`,
    { match, candidates: JSON.stringify(candidates ?? []) },
  );
  return new Map(pairs);
}

function intersectScores(left: Scores, right: Scores): Scores {
  return new Map(
    left.entries().filter(([seq]) => right.has(seq)).map(([seq, score]) => [seq, score + right.get(seq)!]),
  );
}

/** The trigram index matches no fragment shorter than three characters. */
function scoreTitleFragment(tx: Tx, fragment: string): Scores {
  const phrase = `"${fragment.trim().replaceAll('"', '""')}"`;
  const seqs = tx.db.values<number>("SELECT rowid FROM task_title_search WHERE task_title_search MATCH ?", phrase);
  return new Map(seqs.map((seq) => [seq, 0]));
}

/** Returns the scored tasks that satisfy `filter`, best first and then newest first. */
function filterTasks(tx: Tx, scores: Scores, projectIds: string[], filter: TaskFilter): TaskMatch[] {
  const { states = TASK_STATES, labels = [] } = filter;
  // The index is much smaller than the table, which has each task's text.
  const [matches] = tx.db.objects<TaskMatch[]>(
    `SELECT json_group_array(json_object('seq', t.seq, 'project_id', t.project_id, 'state', t.state))
     FROM json_each(:seqs) hit CROSS JOIN tasks t INDEXED BY task_states ON t.seq = hit.value
     WHERE +t.project_id IN (SELECT value FROM json_each(:projects)) AND +t.state IN (SELECT value FROM json_each(:states))
       ${labels.length > 0 ? `AND ${buildAllLabelsCondition("t")}` : ""}`,
    {
      seqs: JSON.stringify([...scores.keys()]),
      projects: JSON.stringify(projectIds),
      states: JSON.stringify(states),
      labels: JSON.stringify(labels),
    },
  );
  return matches.sort((a, b) => scores.get(a.seq)! - scores.get(b.seq)! || b.seq - a.seq);
}
