import { basename } from "../../../base/paths.ts";
import { getByteLength } from "../../../text/format.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { LINE_BREAK } from "../../index/record/terms.ts";
import type { QueryMatches } from "../files/candidate_set.ts";
import { loadSource } from "../files/source.ts";
import { sumBy } from "../scoring/math.ts";
import { computeLineBytes, type Excerpt, selectExcerpt } from "./excerpt.ts";
import type { Passage } from "./passages.ts";
import type { Snippet } from "./results.ts";

const MAX_REASONS = 3;
const MAX_WORDS = 4;
/** The bytes that punctuation and line breaks add to a rendered heading. */
const HEADING_OVERHEAD_BYTES = 6;

/** Converts `passage` to a snippet with at most `maxBytes` of numbered source. */
export function buildSnippet(
  index: CheckoutIndex,
  queryMatches: QueryMatches,
  passage: Passage,
  score: number,
  maxBytes: number,
): Snippet | undefined {
  const { file } = passage.file.entry;
  const excerpt = selectExcerpt(
    passage,
    loadSource(index, file).lines,
    maxBytes,
    queryMatches.terms.map(({ word }) => word),
  );
  if (!excerpt) return undefined;
  const snippet = excerpt.lines.join("\n");
  return {
    path: file.path,
    line_start: excerpt.lineStart,
    line_end: excerpt.lineStart + excerpt.lines.length - 1,
    symbol: passage.symbol || null,
    snippet,
    score: Number(score.toFixed(3)),
    reasons: buildReasons(passage, excerpt, queryMatches),
  };
}

/** Returns an upper bound on the size of the rendered snippet. */
export function estimateRenderedBytes(snippet: Snippet): number {
  const lines = snippet.snippet.split("\n");
  return estimateHeadingBytes(snippet) +
    sumBy(lines.entries(), ([index, line]) => computeLineBytes(line, snippet.line_start + index));
}

export function estimateHeadingBytes({ path, symbol, reasons, line_end }: Snippet): number {
  return HEADING_OVERHEAD_BYTES + 2 * String(line_end).length + getByteLength([path, symbol, ...reasons].join("; "));
}

function buildReasons(
  { file, definition, focus }: Passage,
  excerpt: Excerpt,
  { terms, query }: QueryMatches,
): string[] {
  const { signals, entry } = file;
  const codes = getExcerptCodes(excerpt, file.layout.termSequence);
  const queryTerms = terms.filter(({ traits }) => !traits.joined);
  const inText = queryTerms.filter((term) =>
    codes.includes(term.code) && file.termPositions.frequencies[terms.indexOf(term)] > 0
  );
  const inPath = queryTerms.filter((term) =>
    !inText.includes(term) && entry.segments.some(({ terms }) => terms.includes(term.text))
  );
  const isNamed = Boolean(signals.namedFile || signals.namedModule);
  const reasons = [
    focus?.reason,
    definition && `defines ${definition.name}`,
    isNamed && "file is named",
    inText.length > 0 && !definition && !focus && `matches ${formatWords(inText, query.names)}`,
    inPath.length > 0 && !isNamed && `path has ${formatWords(inPath, query.names)}`,
    file.importedBy && `imported by ${basename(file.importedBy)}`,
    (signals.similarChanges ?? 0) > 0.7 && "changed by similar commits",
  ].filter((reason) => typeof reason === "string");
  return reasons.length > 0 ? reasons.slice(0, MAX_REASONS) : ["file matches"];
}

function getExcerptCodes({ lineStart, lines }: Excerpt, termSequence: Uint16Array): Uint16Array {
  const skipLines = (from: number, lineCount: number): number => {
    while (lineCount-- > 0) from = termSequence.indexOf(LINE_BREAK, from) + 1 || termSequence.length;
    return from;
  };
  const start = skipLines(0, lineStart - 1);
  return termSequence.subarray(start, skipLines(start, lines.length));
}

/** Formats the top words, with identifiers spelled as in the query. Parts are listed only if no full word matches. */
function formatWords(terms: QueryMatches["terms"], names: string[]): string {
  const restoreSpelling = (word: string): string =>
    names.find((name) => name.replaceAll("_", "").toLowerCase() === word) ?? word;
  const fullTerms = terms.filter(({ traits }) => !traits.fragment);
  return (fullTerms.length > 0 ? fullTerms : terms).slice(0, MAX_WORDS).map(({ word }) => restoreSpelling(word)).join(
    ", ",
  );
}
