import type { History } from "../../history/history.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { type Candidate, CandidateSet, computeMatchSignals, type QueryMatches } from "../files/candidate_set.ts";
import { getSubjectName } from "../files/file_table.ts";
import { findQueryMatches, type RankedFile, rankFiles, sortByScore } from "../files/rank.ts";
import { type FileKind, parseTargetKinds } from "../query/file_kind.ts";
import { parseQuery } from "../query/query.ts";
import { computeSoftmax } from "../scoring/math.ts";
import {
  CANDIDATE_WEIGHTS,
  FILE_WEIGHTS,
  SEARCH_CANDIDATE_WEIGHTS,
  SEARCH_WEIGHTS,
  WEIGHTS,
} from "../scoring/weights.ts";
import { computeCoChange, resolveChanges, type ResolvedChange } from "./changes.ts";
import { computeHistorySignals } from "./history_signals.ts";
import { addRelatedSignals } from "./related_signals.ts";
import { addSourceSignals } from "./source_signals.ts";
import { addStructureSignals } from "./structure_signals.ts";

export interface TaskFile extends RankedFile {
  /** The estimated probability that the task changes this file. */
  probability: number;
}

export interface TaskRanking {
  queryMatches: QueryMatches;
  /** Most probable first. */
  files: TaskFile[];
  /** The first of `files`: those that the task has a fair chance of changing. */
  likelyFiles: TaskFile[];
  /** The test files that best match the task, best first, then those related to the first of `files`. */
  tests: RankedFile[];
  /** The history of the checkout, newest first. */
  changes: ResolvedChange[];
  /** By file index, how regularly a file changed together with the first of `files`. */
  testCoChange: Float32Array;
  /** Identifiers in the best chunks of the top files, each with a weight from 0 to 1. */
  usedNames: Map<string, number>;
}

/** Each group of kinds has its own number of candidates, so that tests and docs cannot displace source files. */
const CANDIDATE_COUNTS: [FileKind[], number][] = [
  [["source", "sample"], 60],
  [["data", "foreign"], 6],
  [["docs"], 6],
  [["test"], 6],
];
const MAX_LIKELY_FILES = 5;
const MAX_FILES_READ = 24;
const TEST_CANDIDATE_COUNT = 20;
const RELATED_TEST_COUNT = 8;
const SOURCE_SEED_COUNT = 6;
/** Spreads the weight over more tests than their scores, which are fitted to source files, would. */
const TEST_SEED_TEMPERATURE = 3;

/**
 * Ranks the files that `task` may change. Signals that cost little order all files. The first of those are the
 * candidates, of which the first are read, and the very first are the seeds whose relatives are boosted.
 */
export function rankTaskFiles(
  index: CheckoutIndex,
  history: History,
  task: { title: string; body: string },
): TaskRanking {
  const query = {
    ...parseQuery(expandLanguageNames(task.title), task.body),
    requestedKinds: parseTargetKinds(task.title),
  };
  const queryMatches = findQueryMatches(index, query);
  const fileCount = index.files.size;
  const columns = computeMatchSignals(queryMatches);
  const textMatches = new CandidateSet(queryMatches, new Map(columns), SEARCH_CANDIDATE_WEIGHTS);
  const rankTests = (candidates: Candidate[]): RankedFile[] =>
    rankFiles(index.database, queryMatches, candidates, SEARCH_WEIGHTS);
  const tests = rankTests(listCandidates(textMatches, ["test"], TEST_CANDIDATE_COUNT));

  const changes = resolveChanges(history, queryMatches.table);
  for (const [signal, values] of computeHistorySignals(index.database, changes, queryMatches)) {
    columns.set(signal, values);
  }
  // A task's example often resembles an existing test line for line.
  const testShares = computeSoftmax(
    tests.map(({ score, termPositions }) => score / TEST_SEED_TEMPERATURE + Math.log1p(termPositions.phrases.size)),
  );
  const testSeeds = new Map(tests.map(({ fileIndex }, rank) => [fileIndex, testShares[rank]]));
  // The first evidence of a link counts most.
  const computeCoChangeSignal = (seedShares: Map<number, number>, scope?: "similar"): Float32Array =>
    computeCoChange(changes, seedShares, fileCount, scope).map(Math.sqrt);
  columns.set("testCoChange", computeCoChangeSignal(testSeeds));
  columns.set("similarTestCoChange", computeCoChangeSignal(testSeeds, "similar"));

  const candidateSet = new CandidateSet(queryMatches, columns, CANDIDATE_WEIGHTS);
  const candidates = CANDIDATE_COUNTS.flatMap(([kinds, count]) => listCandidates(candidateSet, kinds, count));
  const files = rankFiles(index.database, queryMatches, candidates, CANDIDATE_WEIGHTS);
  addStructureSignals(files, queryMatches);
  addSourceSignals(index, sortByScore(files, CANDIDATE_WEIGHTS).slice(0, MAX_FILES_READ), queryMatches);

  const seedShares = computeSoftmax(files.slice(0, SOURCE_SEED_COUNT).map(({ score }) => score));
  const usedNames = addRelatedSignals(index, files, new Map(seedShares.map((share, rank) => [files[rank], share])));
  const sourceCoChange = computeCoChangeSignal(
    new Map(seedShares.map((share, rank) => [files[rank].fileIndex, share])),
  );
  for (const { fileIndex, signals } of files) signals.sourceCoChange = sourceCoChange[fileIndex];

  const probabilities = computeSoftmax(sortByScore(files, FILE_WEIGHTS).map(({ score }) => score));
  const taskFiles = files.map((file, rank) => ({ ...file, probability: probabilities[rank] }));
  const topFiles = taskFiles.slice(0, SOURCE_SEED_COUNT);
  const topShares = new Map(topFiles.map(({ fileIndex, probability }) => [fileIndex, probability]));
  const testCoChange = computeCoChange(changes, topShares, fileCount);
  const relatedTests = listRelatedTests(textMatches, topFiles, testCoChange)
    .filter((candidate) => !tests.some(({ fileIndex }) => fileIndex === candidate.fileIndex));
  tests.push(...rankTests(relatedTests).map((test) => ({ ...test, score: tests.at(-1)?.score ?? 0 })));
  const likelyFiles = taskFiles.slice(0, MAX_LIKELY_FILES)
    .filter(({ probability }) => probability >= WEIGHTS.delivery.minLikelyFileRatio * probabilities[0]);
  return { queryMatches, files: taskFiles, likelyFiles, tests, changes, testCoChange, usedNames };
}

function listCandidates(candidateSet: CandidateSet, kinds: FileKind[], count: number): Candidate[] {
  const { files, paths } = candidateSet.queryMatches.table;
  const fileIndexes = [...files.paths.keys()].filter((file) => kinds.includes(paths.getKind(file)));
  return candidateSet.iterateCandidates(fileIndexes).take(count).toArray();
}

/** Returns the test files that are named after `files` or changed with them. They may match no term. */
function listRelatedTests(candidateSet: CandidateSet, files: TaskFile[], coChange: Float32Array): Candidate[] {
  const { entries } = candidateSet.queryMatches.table;
  const probabilityByName = new Map(
    files.toReversed().map(({ entry, probability }) => [getSubjectName(entry), probability]),
  );
  const scores = entries.map((entry, file) =>
    entry.kind === "test" ? coChange[file] + (probabilityByName.get(getSubjectName(entry)) ?? 0) : 0
  );
  return scores.keys().filter((file) => scores[file] > 0).toArray().sort((a, b) => scores[b] - scores[a])
    .slice(0, RELATED_TEST_COUNT).map((file) => candidateSet.getCandidate(file));
}

/** The tokenizer drops punctuation, and code spells "C++" as `cpp` and "F#" as `fsharp`. */
function expandLanguageNames(title: string): string {
  return title.replace(
    /\b([A-Z])(\+\+|#)(?!\w)/gi,
    (name, letter, suffix) => `${name} ${letter}${suffix === "#" ? "sharp" : "pp"}`,
  );
}
