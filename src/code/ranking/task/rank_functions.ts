import { getQualifiedName, type GraphSymbol } from "../../graph/model/source_file.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { loadSource } from "../files/source.ts";
import { FITTED_WEIGHTS } from "../scoring/fitted_weights.ts";
import { computeSoftmax, sumBy } from "../scoring/math.ts";
import { computeWeightedSum, WEIGHTS } from "../scoring/weights.ts";
import { computeLineBytes } from "../snippets/excerpt.ts";
import type { Passage } from "../snippets/passages.ts";
import { computeChunkSignals } from "./chunk_signals.ts";
import type { TaskFile, TaskRanking } from "./rank_files.ts";
import type { FilePatches } from "./patches.ts";

/** A whole function, or else one chunk: a part of a very long function, or code outside functions. */
export interface CodeUnit {
  passage: Passage;
  /** The estimated probability that the task changes this unit. */
  probability: number;
  /** The size of its numbered source. */
  bytes: number;
  /** The function that this unit is only a part of. */
  partOf?: GraphSymbol;
}

const MAX_FILES = 8;

/** Returns the units of the likely files and of the next source files, most probable first. */
export function rankFunctions(index: CheckoutIndex, ranking: TaskRanking, patches: FilePatches): CodeUnit[] {
  const isPossible = ({ entry, probability }: TaskFile): boolean =>
    entry.kind === "source" && probability >= WEIGHTS.delivery.minOutlineProbability;
  return ranking.files.slice(0, MAX_FILES).filter((file) => ranking.likelyFiles.includes(file) || isPossible(file))
    .flatMap((file) => listUnits(index, file, ranking, patches)).sort((a, b) => b.probability - a.probability);
}

function listUnits(index: CheckoutIndex, file: TaskFile, ranking: TaskRanking, patches: FilePatches): CodeUnit[] {
  const { lines } = loadSource(index, file.entry.file);
  const offsets = [0];
  for (const line of lines) offsets.push(offsets.at(-1)! + computeLineBytes(line, offsets.length));
  const computeBytes = ({ lineStart, lineEnd }: { lineStart: number; lineEnd: number }): number =>
    offsets[lineEnd] - offsets[lineStart - 1];

  const chunks = computeChunkSignals(index, file, ranking, patches);
  const probabilities = computeSoftmax(chunks.map(({ signals }) => computeWeightedSum(FITTED_WEIGHTS.chunks, signals)));
  const groups: { wholeFunction: GraphSymbol | undefined; chunkIndexes: number[] }[] = [];
  chunks.forEach(({ functions }, chunk) => {
    const wholeFunction = functions.find((callable) => computeBytes(callable) <= WEIGHTS.delivery.maxFunctionBytes);
    if (wholeFunction && wholeFunction === groups.at(-1)?.wholeFunction) groups.at(-1)!.chunkIndexes.push(chunk);
    else groups.push({ wholeFunction, chunkIndexes: [chunk] });
  });
  return groups.map(({ wholeFunction, chunkIndexes }) => {
    const [first, last] = [chunks[chunkIndexes[0]], chunks[chunkIndexes.at(-1)!]];
    const best = chunks[chunkIndexes.reduce((a, b) => probabilities[b] > probabilities[a] ? b : a)];
    const passage = { ...best.passage, lineStart: first.passage.lineStart, lineEnd: last.passage.lineEnd };
    if (wholeFunction && first !== last) passage.symbol = getQualifiedName(wholeFunction);
    return {
      passage,
      probability: file.probability * sumBy(chunkIndexes, (chunk) => probabilities[chunk]),
      bytes: computeBytes(passage),
      partOf: wholeFunction ? undefined : first.functions.at(-1),
    };
  });
}
