import { getGraph } from "../../graph/graph.ts";
import { type GraphSymbol, isCallable } from "../../graph/model/source_file.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { findCommentLines } from "../../index/record/text_record.ts";
import type { QueryMatches } from "../files/candidate_set.ts";
import { forEachTermInCode } from "../files/code_terms.ts";
import type { RankedFile } from "../files/rank.ts";
import { loadSource } from "../files/source.ts";
import { createTitleScorer, getPartCodes } from "../files/symbol_signals.ts";
import { computeMax, computeSoftmax, saturateFrequency, sumBy } from "../scoring/math.ts";
import type { ChunkSignal } from "../scoring/weights.ts";
import { listPassages, type Passage } from "../snippets/passages.ts";
import type { TaskRanking } from "./rank_files.ts";
import type { FilePatches, Patch } from "./patches.ts";

/** One chunk of a file, with the signals that predict whether a task which changes the file changes the chunk. */
export interface TaskChunk {
  passage: Passage;
  /** The functions that overlap the chunk, outermost first. */
  functions: GraphSymbol[];
  /** The unqualified name of the enclosing definition, or "". */
  name: string;
  /** The identifiers outside comments. */
  identifiers: Set<string>;
  signals: Partial<Record<ChunkSignal, number>>;
}

const WORD = /[\w$]+/g;
/** The weight of a patch in `recentPatches` decays to 1/e after this many changes. */
const RECENT_PATCH_AGE = 300;
const CALLER_COUNT = 6;
/** Scales `match` to log-odds, for weighting the callers. */
const MATCH_LOG_ODDS = 4;

/** Returns every chunk of `file`, in order. */
export function computeChunkSignals(
  index: CheckoutIndex,
  file: RankedFile,
  ranking: TaskRanking,
  patches: FilePatches,
): TaskChunk[] {
  const { queryMatches, queryMatches: { query, terms }, usedNames } = ranking;
  const { lines } = loadSource(index, file.entry.file);
  const isComment = findCommentLines(lines);
  const callables = getGraph(index).getFile(file.entry.file.path)?.symbols.filter(isCallable) ?? [];
  const symbols = file.layout.chunkSymbols.split("\n");
  const symbolsByName = Map.groupBy(new Set(symbols), (symbol) => symbol.split(".").at(-1)!);
  const [queryNames, titleWords, queryWords] = [query.names, query.title.match(WORD), query.text.match(WORD)]
    .map((words) => new Set(words));
  const computeSimilarity = createTitleScorer(terms);
  const weightsByCode = new Map(terms.map(({ code, textWeight }) => [code, textWeight]));
  const passages = listPassages(index, file, queryMatches);
  const chunks = passages.map((passage): TaskChunk => {
    const { chunk, lineStart, lineEnd, frame } = passage;
    const functions = callables.filter((callable) => callable.lineStart <= lineEnd && callable.lineEnd >= lineStart);
    const codeLines = Array.from({ length: lineEnd - lineStart + 1 }, (_, offset) => lineStart + offset)
      .filter((line) => lines[line - 1]?.trim() && !isComment[line - 1]);
    const identifiers = new Set(codeLines.map((line) => lines[line - 1]).join("\n").match(WORD));
    const [name, parentName = ""] = symbols[chunk].split(".").reverse();
    const owner = functions.length > 0 ? parentName : name;
    const uniqueness = 1 / Math.sqrt(symbolsByName.get(name)!.length);
    const signals = {
      codeSize: Math.log(1 + codeLines.length) / 4,
      commentSize: Math.log(1 + sumBy(isComment.slice(lineStart - 1, lineEnd), Number)) / 4,
      inFunction: Number(functions.length > 0),
      topLevel: Number(!name),
      named: functions.length > 0 && queryNames.has(name) ? uniqueness : 0,
      namedInTitle: functions.length > 0 && titleWords.has(name) ? uniqueness : 0,
      member: Number(parentName !== "" && query.text.includes(`${parentName}.${name}`)),
      nameTerms: sumBy(getPartCodes(name), (code) => weightsByCode.get(code) ?? 0),
      ownerName: computeSimilarity(owner),
      ownerNamed: Number(queryWords.has(owner)),
      namesUsed: Math.log1p(identifiers.intersection(queryNames).size) / 2,
      usedByTop: (usedNames.get(name) ?? 0) * uniqueness,
      stackFrame: frame < 0 ? 0 : 1 / (1 + frame),
      linked: frame < 0 ? 0 : file.signals.linked,
    };
    return { passage, functions, name, identifiers, signals };
  });
  const chunkByLine = new Int32Array(lines.length + 1).fill(-1);
  passages.forEach(({ lineStart, lineEnd }, chunk) => chunkByLine.fill(chunk, lineStart, lineEnd + 1));
  const termWeights = addMatchSignals(chunks, file, queryMatches);
  const lastChunks = new Int32Array(terms.length).fill(-1);
  forEachTermInCode(file, terms, isComment, (term, line) => {
    const chunk = chunkByLine[line];
    if (chunk > lastChunks[term]) chunks[lastChunks[term] = chunk].signals.codeMatch! += termWeights[term] / 4;
  });
  addPatchSignals(chunks, patches.get(file.fileIndex) ?? [], chunkByLine);
  markExactCode(chunks, file, lines);
  addCalleeSignal(chunks, symbolsByName);
  return chunks;
}

/**
 * Terms that selected the file often occur throughout it, so terms in fewer of its chunks weigh more.
 * Returns those weights, by term index.
 */
function addMatchSignals(chunks: TaskChunk[], { termPositions }: RankedFile, { terms }: QueryMatches): Float32Array {
  for (const { signals } of chunks) Object.assign(signals, { match: 0, codeMatch: 0, titleMatch: 0, rareMatch: 0 });
  const titleNorm = Math.hypot(...terms.map(({ textWeight, traits }) => traits.inTitle ? textWeight : 0)) || 1;
  const termWeights = new Float32Array(terms.length);
  // The words of a long function's documentation also describe its later chunks.
  const getScope = (chunk: number): GraphSymbol | number => chunks[chunk].functions[0] ?? chunk;
  const functionMatches = new Map<GraphSymbol | number, number>();
  for (const [term, occurrences] of Map.groupBy(termPositions.chunkTerms, ({ term }) => term)) {
    const { textWeight, traits: { inTitle = 0, idf = 0 } } = terms[term];
    termWeights[term] = textWeight * Math.log(1 + chunks.length / occurrences.length);
    for (const { chunk, count } of occurrences) {
      const { signals } = chunks[chunk];
      signals.match! += termWeights[term] * saturateFrequency(count, 1);
      signals.titleMatch! += inTitle * textWeight / titleNorm * saturateFrequency(count, 1);
      signals.rareMatch! += idf / occurrences.length;
    }
    for (const [scope, group] of Map.groupBy(occurrences, ({ chunk }) => getScope(chunk))) {
      const match = termWeights[term] * saturateFrequency(sumBy(group, ({ count }) => count), 1);
      functionMatches.set(scope, (functionMatches.get(scope) ?? 0) + match);
    }
  }
  chunks.forEach(({ signals }, chunk) => signals.functionMatch = functionMatches.get(getScope(chunk)) ?? 0);
  for (const signal of ["match", "functionMatch", "rareMatch"] as const) {
    const max = computeMax(chunks.map(({ signals }) => signals[signal]!)) || 1;
    for (const { signals } of chunks) signals[signal]! /= max;
  }
  chunks.forEach(({ signals }, chunk) => {
    signals.neighbor = Math.max(chunks[chunk - 1]?.signals.match ?? 0, chunks[chunk + 1]?.signals.match ?? 0);
  });
  return termWeights;
}

/** Shares each patch's similarity and recency among the chunks that hold its lines. */
function addPatchSignals(chunks: TaskChunk[], patches: Patch[], chunkByLine: Int32Array): void {
  const [similarSums, recentSums] = [new Float32Array(chunks.length), new Float32Array(chunks.length)];
  for (const { change: { similarity, age }, lines } of patches) {
    const changedChunks = new Set(lines.map((line) => chunkByLine[line]).filter((chunk) => chunk >= 0));
    for (const chunk of changedChunks) {
      similarSums[chunk] += similarity / Math.sqrt(changedChunks.size);
      recentSums[chunk] += Math.exp(-age / RECENT_PATCH_AGE) / Math.sqrt(changedChunks.size);
    }
  }
  chunks.forEach(({ signals }, chunk) => {
    signals.similarPatches = Math.sqrt(similarSums[chunk]);
    signals.recentPatches = Math.sqrt(recentSums[chunk]);
  });
}

/** One of `file.spellings` that is unique to a chunk becomes that chunk's focus. */
function markExactCode(chunks: TaskChunk[], file: RankedFile, lines: string[]): void {
  const texts = chunks.map(({ passage }) => lines.slice(passage.lineStart - 1, passage.lineEnd).join("\n"));
  for (const spelling of file.spellings) {
    const matchingChunks = [...texts.keys()].filter((chunk) => texts[chunk].includes(spelling));
    const passage = matchingChunks.length === 1 ? chunks[matchingChunks[0]].passage : undefined;
    if (!passage || passage.definition) continue;
    const line = lines.findIndex((text, lineIndex) => lineIndex + 1 >= passage.lineStart && text.includes(spelling)) +
      1;
    passage.focus ??= { line, reason: `exact ${spelling}` };
  }
}

/** A task often describes an entry point, while the fault is in a function that it calls. */
function addCalleeSignal(chunks: TaskChunk[], symbolsByName: Map<string, string[]>): void {
  const logOdds = chunks.map(({ signals }) => MATCH_LOG_ODDS * signals.match! + signals.named! + signals.nameTerms!);
  const callers = computeSoftmax(logOdds).map((share, chunk) => ({ ...chunks[chunk], share }))
    .sort((a, b) => b.share - a.share).slice(0, CALLER_COUNT);
  for (const { name, signals } of chunks) {
    const callerShare = sumBy(
      callers,
      (caller) => caller.name !== name && caller.identifiers.has(name) ? caller.share : 0,
    );
    signals.callee = Math.sqrt(callerShare / symbolsByName.get(name)!.length);
  }
}
