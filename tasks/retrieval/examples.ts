import { join } from "node:path";
import { loadHistory } from "../../src/code/history/history.ts";
import { type CheckoutIndex, withFreshIndex } from "../../src/code/index/location.ts";
import { ProjectIndex } from "../../src/code/index/project_index.ts";
import {
  CandidateSet,
  computeMatchSignals,
  forEachTermMatch,
  type TermSignal,
} from "../../src/code/ranking/files/candidate_set.ts";
import { findQueryMatches, type RankedFile, rankFiles } from "../../src/code/ranking/files/rank.ts";
import { parseSearch } from "../../src/code/ranking/query/search_query.ts";
import { SEARCH_CANDIDATE_WEIGHTS, SEARCH_WEIGHTS } from "../../src/code/ranking/scoring/weights.ts";
import { computeChunkSignals } from "../../src/code/ranking/task/chunk_signals.ts";
import { rankTaskFiles, type TaskRanking } from "../../src/code/ranking/task/rank_files.ts";
import { loadFilePatches } from "../../src/code/ranking/task/patches.ts";
import { readTextIfPresent } from "../../src/system/fs/files.ts";
import { removePath } from "../support/files.ts";
import { type Case, iterateCheckouts } from "./cases.ts";

/** One alternative of a choice. `label` is its share of the right answer. */
export interface Alternative {
  signals: Record<string, number>;
  label: number;
}

export interface FileAlternative extends Alternative {
  path: string;
}

/** How much each term, at weight 1, adds to each signal of one file. */
type TermMatches = Partial<Record<TermSignal, [term: number, value: number][]>>;

const SEARCH_FILE_COUNT = 40;

/** The signals of one case, which are all that the fit needs. */
export interface Example extends Pick<Case, "id" | "repo" | "gold"> {
  /** The traits of each query term. */
  terms: Record<string, number>[];
  /** The candidates of a claim. */
  files: (FileAlternative & { termMatches: TermMatches })[];
  /** The source files that a search for the title alone would rank. */
  searchFiles: FileAlternative[];
  /** The chunks of each gold file that is among `files`. */
  chunkLists: Alternative[][];
}

/** Returns the examples of one repository's `cases`. They are computed unless `directory` has them, and saved there. */
export async function loadExamples(cases: Case[], cloneSource: string, directory: string): Promise<Example[]> {
  const path = join(directory, `${cases[0].repo.replace("/", "+").toLowerCase()}.jsonl`);
  const saved = readTextIfPresent(path);
  if (saved) return saved.trim().split("\n").map((line) => JSON.parse(line));
  const examples = await computeExamples(cases, cloneSource);
  Deno.mkdirSync(directory, { recursive: true });
  Deno.writeTextFileSync(path, examples.map((example) => `${JSON.stringify(example)}\n`).join(""));
  return examples;
}

async function computeExamples(cases: Case[], cloneSource: string): Promise<Example[]> {
  const tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-fit-" }));
  const [directory, scanCache] = [join(tempDirectory, "index"), join(tempDirectory, "scans")];
  const examples: Example[] = [];
  try {
    for await (const [testCase, checkout] of iterateCheckouts(cases, cloneSource, tempDirectory)) {
      examples.push(
        await withFreshIndex({ directory, checkout, scanCache, maxEagerBytes: Infinity }, async (index) => {
          const history = await loadHistory(index.database, checkout, { historyTimeoutMs: Infinity });
          return buildExample(index, rankTaskFiles(index, history, testCase), testCase);
        }),
      );
    }
  } finally {
    ProjectIndex.getInstance(directory).close();
    removePath(tempDirectory);
  }
  return examples;
}

export async function buildExample(index: CheckoutIndex, ranking: TaskRanking, testCase: Case): Promise<Example> {
  const { id, repo, gold, title } = testCase;
  const fileLabel = 1 / Object.keys(gold).length;
  const isGold = ({ entry }: RankedFile): boolean => Object.hasOwn(gold, entry.file.path);
  const goldFiles = ranking.files.filter(isGold);
  const patches = await loadFilePatches(index, ranking.changes, goldFiles);
  const chunkLists = goldFiles.map((file) => {
    const chunks = computeChunkSignals(index, file, ranking, patches);
    const changedChunks = chunks.filter(({ passage }) =>
      gold[file.entry.file.path].some((line) => line >= passage.lineStart && line <= passage.lineEnd)
    );
    return chunks.map((chunk) => ({
      signals: chunk.signals,
      label: changedChunks.includes(chunk) ? fileLabel / changedChunks.length : 0,
    }));
  });
  const toAlternative = (file: RankedFile): FileAlternative => ({
    path: file.entry.file.path,
    signals: file.signals,
    label: isGold(file) ? fileLabel : 0,
  });
  const termMatches = collectTermMatches(ranking);
  return {
    id,
    repo,
    gold,
    terms: ranking.queryMatches.terms.map(({ traits }) => traits),
    files: ranking.files.map((file) => ({ ...toAlternative(file), termMatches: termMatches.get(file.fileIndex)! })),
    searchFiles: rankSearchFiles(index, title).map(toAlternative),
    chunkLists,
  };
}

/** Returns the matches of each of `files`, by file index. */
function collectTermMatches({ files, queryMatches: { table, terms } }: TaskRanking): Map<number, TermMatches> {
  const matchesByFile = new Map(files.map(({ fileIndex }): [number, TermMatches] => [fileIndex, {}]));
  terms.forEach((term, termIndex) =>
    forEachTermMatch(table, term, (signal) => (fileIndex, value) => {
      const matches = matchesByFile.get(fileIndex);
      if (matches) (matches[signal] ??= []).push([termIndex, Number(value.toFixed(3))]);
    })
  );
  return matchesByFile;
}

function rankSearchFiles(index: CheckoutIndex, query: string): RankedFile[] {
  const queryMatches = findQueryMatches(index, parseSearch(query));
  const candidates = new CandidateSet(queryMatches, computeMatchSignals(queryMatches), SEARCH_CANDIDATE_WEIGHTS)
    .iterateCandidates().filter(({ entry }) => entry.kind === "source").take(SEARCH_FILE_COUNT).toArray();
  return rankFiles(index.database, queryMatches, candidates, SEARCH_WEIGHTS);
}
