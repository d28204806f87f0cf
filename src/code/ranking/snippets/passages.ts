import { getGraph } from "../../graph/graph.ts";
import { getQualifiedName, type GraphSymbol } from "../../graph/model/source_file.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import type { QueryMatches } from "../files/candidate_set.ts";
import type { RankedFile } from "../files/rank.ts";
import { computeMax } from "../scoring/math.ts";
import { WEIGHTS } from "../scoring/weights.ts";

/** A chunk of a ranked file, and how the query matches it. */
export interface Passage {
  file: RankedFile;
  chunk: number;
  lineStart: number;
  lineEnd: number;
  symbol: string;
  /** 1 for the file's top-scoring chunk, plus a bonus if the query references the chunk. */
  relevance: number;
  /** The depth of the innermost stack frame in this chunk, or -1. */
  frame: number;
  /** True if the chunk contains at least `MIN_SHARED_PHRASES` of the query's phrases. */
  isQuoted: boolean;
  /** A definition that starts in this chunk and whose name is in the query. */
  definition?: GraphSymbol;
  /** A line that the snippet must include. */
  focus?: { line: number; reason: string };
}

/** Fewer shared phrases are usually one long identifier. */
const MIN_SHARED_PHRASES = 3;

/** Returns the matching chunks of `file`, most relevant first, or its first chunk if only its path matches. */
export function findPassages(index: CheckoutIndex, file: RankedFile, queryMatches: QueryMatches): Passage[] {
  const passages = listPassages(index, file, queryMatches, true);
  const matching = passages.filter(({ relevance }) => relevance > 0);
  return matching.length > 0 ? matching.sort((a, b) => b.relevance - a.relevance) : passages;
}

/** Returns the chunks of `file` in order. With `onlyMatching`, those after the first must match the query. */
export function listPassages(
  index: CheckoutIndex,
  file: RankedFile,
  { definitions, mentions }: QueryMatches,
  onlyMatching: boolean = false,
): Passage[] {
  const { chunkStarts, chunkSymbols, symbolCount } = file.layout;
  const { chunkScores, phrases } = file.termPositions;
  const { path, lines } = file.entry.file;
  const symbols = chunkSymbols.split("\n");
  const maxChunkScore = computeMax(chunkScores) || 1;
  const namedSymbols = file.signals.defines
    ? getGraph(index).listSymbolsOrGuesses(path).filter(({ name }) => definitions.has(name))
    : [];
  const frames = mentions.get(file.fileIndex)?.lines ?? [];
  const quoted = [...phrases.values()];
  const passages: Passage[] = [];
  chunkStarts.forEach((lineStart, chunk) => {
    const lineEnd = Math.min(lines, (chunkStarts[chunk + 1] ?? Infinity) - 1);
    const isInside = (line: number): boolean => line >= lineStart && line <= lineEnd;
    const frame = frames.findIndex(isInside);
    const definition = namedSymbols?.find(({ line }) => isInside(line));
    if (onlyMatching && chunkScores[chunk] === 0 && frame < 0 && !definition && chunk > 0) return;
    const quotes = quoted.filter(isInside);
    const [symbol, relevance, isQuoted] = [
      symbols[chunk],
      chunkScores[chunk] / maxChunkScore,
      quotes.length >= MIN_SHARED_PHRASES,
    ];
    const passage: Passage = { file, chunk, lineStart, lineEnd, symbol, relevance, frame, isQuoted };
    if (!symbol && symbolCount > 0) passage.relevance *= WEIGHTS.passages.outsideDefinitions;
    if (isQuoted) {
      passage.focus = { line: quotes[quotes.length >> 1], reason: "same wording" };
      passage.relevance += WEIGHTS.passages.quoted;
    }
    if (definition) {
      Object.assign(passage, { definition, symbol: getQualifiedName(definition), focus: undefined });
      passage.relevance += WEIGHTS.passages.definition / Math.sqrt(definitions.get(definition.name)!.length);
    }
    if (frame >= 0) {
      passage.focus = { line: frames[frame], reason: `stack frame at line ${frames[frame]}` };
      passage.relevance += WEIGHTS.passages.stackFrame / (1 + frame);
    }
    passages.push(passage);
  });
  return passages;
}
