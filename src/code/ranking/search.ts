import type { CheckoutIndex } from "../index/location.ts";
import { CandidateSet, computeMatchSignals, type QueryMatches } from "./files/candidate_set.ts";
import { getFileTable } from "./files/file_table.ts";
import { findFilesWithAllWords, findFilesWithLiteral } from "./files/literal_matches.ts";
import { findQueryMatches, type RankedFile, rankFiles } from "./files/rank.ts";
import { loadSource } from "./files/source.ts";
import { isCompound } from "./query/query.ts";
import { type Literal, parseSearch, type SearchQuery } from "./query/search_query.ts";
import { computeMax } from "./scoring/math.ts";
import { computeWeightedSum, SEARCH_CANDIDATE_WEIGHTS, SEARCH_WEIGHTS, WEIGHTS } from "./scoring/weights.ts";
import { findPassages, type Passage } from "./snippets/passages.ts";
import type { SearchResults, Snippet } from "./snippets/results.ts";
import { buildSnippet } from "./snippets/snippet.ts";
import { searchSubstring } from "./snippets/substring_search.ts";

export interface SearchRequest {
  query: string;
  limit: number;
  /** Selects the paths to search; all by default. */
  isIncluded?: (path: string) => boolean;
}

interface Hit {
  passage: Passage;
  /** The number of exact matches with the query. It takes precedence over `value`. */
  exactness: number;
  value: number;
}

const SNIPPET_BYTES = 700;
const EXTRA_CANDIDATE_FILES = 14;
const MAX_OTHER_FILES = 8;
/** A result this much lower in `value` has a score that is lower by a factor of e. */
const SCORE_SCALE = 2.8;

/** Returns the passages that best match the query. Exact matches of its identifiers and quoted text rank first. */
export function searchCode(index: CheckoutIndex, { query: text, limit, isIncluded }: SearchRequest): SearchResults {
  const query = parseSearch(text);
  const table = getFileTable(index);
  return index.database.read(() => {
    const queryMatches = findQueryMatches(index, query);
    const candidateSet = new CandidateSet(
      queryMatches,
      computeMatchSignals(queryMatches),
      SEARCH_CANDIDATE_WEIGHTS,
      isIncluded,
    );
    const fileLimit = Math.max(limit, MAX_OTHER_FILES);
    const matchingFiles = query.literals.flatMap((literal) =>
      findFilesWithLiteral(literal, index, candidateSet, fileLimit)
    );
    const referencedFiles = new Set([
      ...queryMatches.mentions.keys(),
      ...[...queryMatches.definitions.values()].flat(),
    ]);
    const candidates = [
      ...matchingFiles,
      ...candidateSet.iterateCandidates(referencedFiles).take(limit + EXTRA_CANDIDATE_FILES),
      ...candidateSet.iterateCandidates(query.isOneLiteral ? findFilesWithAllWords(queryMatches) : undefined).take(
        limit + EXTRA_CANDIDATE_FILES,
      ),
    ];
    const files = rankFiles(index.database, queryMatches, [
      ...new Map(candidates.map((file) => [file.fileIndex, file])).values(),
    ], SEARCH_WEIGHTS);
    const maxChunkScore = computeMax(files.map(({ termPositions }) => computeMax(termPositions.chunkScores))) || 1;
    const hits = files.flatMap((file) => {
      const literals = matchingFiles.some(({ fileIndex }) => fileIndex === file.fileIndex) ? query.literals : [];
      return buildHits(index, file, queryMatches, { ...query, literals }, maxChunkScore);
    });
    const { fragment, isOneLiteral } = query;
    const hasMatch = isOneLiteral ? hits.some(({ exactness }) => exactness > 0) : hits.length > 0;
    const { snippets, unreadFileCount } = fragment && !hasMatch
      ? searchSubstring(
        index,
        isIncluded ? table.entries.filter(({ file }) => isIncluded(file.path)) : table.entries,
        fragment,
        limit,
      )
      : { snippets: [], unreadFileCount: 0 };
    return {
      ...buildResults(index, queryMatches, snippets, hits.sort(compareHits), limit),
      unread_files: unreadFileCount,
    };
  });
}

function compareHits(a: Hit, b: Hit): number {
  return b.exactness - a.exactness || b.value - a.value;
}

function buildHits(
  index: CheckoutIndex,
  file: RankedFile,
  queryMatches: QueryMatches,
  query: SearchQuery,
  maxChunkScore: number,
): Hit[] {
  const { test, docs, sample, data, namedFile, stackFrame } = file.signals;
  const kindPenaltyOffset = -WEIGHTS.search.kindPenaltyOffset *
    computeWeightedSum(SEARCH_WEIGHTS, { test, docs, sample, data });
  const relevanceWeight = WEIGHTS.search.passage * computeMax(file.termPositions.chunkScores) / maxChunkScore;
  const hits = findPassages(index, file, queryMatches).map((passage, rank): Hit => ({
    passage,
    exactness: scoreDefinitionMatch(passage, query.words) + markLiterals(index, passage, query.literals) +
      (rank === 0 && (namedFile || stackFrame) ? 2 : 0),
    value: file.score + kindPenaltyOffset + relevanceWeight * passage.relevance,
  })).sort(compareHits);
  hits.forEach((hit, rank) => hit.value += WEIGHTS.search.repeat * rank);
  return hits;
}

/** A plain word in a multi-word query, or one that only a test defines, does not count as a definition match. */
function scoreDefinitionMatch({ definition, symbol, file }: Passage, words: string[]): number {
  if (!definition) return 0;
  if (words.length > 1 && `.${symbol}`.endsWith(`.${words.join(".")}`)) return words.length + 2;
  return Number(isCompound(definition.name) || (words.length === 1 && file.entry.kind === "source"));
}

/** Counts the `literals` in `passage`, and sets `passage.focus` to the first that is not the passage's own name. */
function markLiterals(index: CheckoutIndex, passage: Passage, literals: Literal[]): number {
  if (literals.length === 0) return 0;
  const lines = loadSource(index, passage.file.entry.file).lines.slice(passage.lineStart - 1, passage.lineEnd);
  const found = literals.map(({ text, pattern }) => ({
    text,
    lineIndex: lines.findIndex((line) => pattern.test(line)),
  }))
    .filter(({ lineIndex }) => lineIndex >= 0);
  const focusLiteral = found.find(({ text }) => !passage.definition || !`.${passage.symbol}`.endsWith(`.${text}`));
  if (focusLiteral) {
    passage.focus = { line: passage.lineStart + focusLiteral.lineIndex, reason: `exact ${focusLiteral.text}` };
  }
  return found.length;
}

/** The `exact` snippets come first and replace the `hits` in their files. */
function buildResults(
  index: CheckoutIndex,
  queryMatches: QueryMatches,
  exact: Snippet[],
  hits: Hit[],
  limit: number,
): Omit<SearchResults, "unread_files"> {
  const computeOdds = ({ value }: Hit): number => Math.exp(value / SCORE_SCALE);
  const maxOdds = computeMax(hits.map(computeOdds));
  const ranked = hits.values().filter(({ passage }) => !exact.some(({ path }) => path === passage.file.entry.file.path))
    .map((hit) =>
      buildSnippet(index, queryMatches, hit.passage, hit.exactness + computeOdds(hit) / maxOdds, SNIPPET_BYTES)
    )
    .filter((snippet) => snippet !== undefined);
  const results = [...exact, ...ranked.take(limit - exact.length)];
  const others = new Set(hits.map(({ passage }) => passage.file.entry.file.path))
    .difference(new Set(results.map(({ path }) => path)));
  return { results, other_files: [...others].slice(0, MAX_OTHER_FILES) };
}
