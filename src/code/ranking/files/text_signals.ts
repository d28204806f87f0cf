import { computeMax, saturateFrequency, sumBy } from "../scoring/math.ts";
import type { Signal } from "../scoring/weights.ts";
import type { QueryMatches } from "./candidate_set.ts";
import type { RankedFile } from "./rank.ts";
import type { TermSequenceReader } from "./term_sequence_reader.ts";

/** The `logicShare` assumed for code that no parser supports. */
const DEFAULT_LOGIC_SHARE = 0.5;
/** Added to the top value of a relative signal, so that the best of weak matches scores lower. */
const SMOOTHING = 0.05;

/** Adds the signals derived from term positions. Pairs and phrases that fewer of `files` contain weigh more. */
export function addTextSignals(files: RankedFile[], { terms }: QueryMatches, reader: TermSequenceReader): void {
  const fileCountByPair = countKeys(files.map(({ termPositions }) => termPositions.pairs));
  const fileCountByPhrase = countKeys(files.map(({ termPositions }) => termPositions.phrases));
  const inTitle = terms.map(({ traits }) => traits.inTitle ? traits.idf! : 0);
  const titleNorm = Math.hypot(...inTitle) || 1;

  for (const { entry, layout, termPositions, signals } of files) {
    const { frequencies, pairs, phrases } = termPositions;
    const getInverseFrequency = (phrase: number): number => 1 / fileCountByPhrase.get(phrase)!;
    signals.passage = computeMax(termPositions.chunkScores);
    signals.titleCoverage = sumBy(terms.keys(), (term) => frequencies[term] && inTitle[term]) / titleNorm;
    signals.pairs = sumBy(
      pairs,
      ([pair, count]) =>
        reader.pairWeights[pair] * Math.log(1 + files.length / fileCountByPair.get(pair)!) *
        saturateFrequency(count, 1),
    );
    signals.message = saturateFrequency(
      sumBy(phrases.keys().filter((phrase) => reader.messagePhrases.has(phrase)), getInverseFrequency),
      1,
    );
    if (entry.kind === "source") signals.logic = entry.file.language ? layout.logicShare : DEFAULT_LOGIC_SHARE;
    signals.comments = layout.commentShare;
  }
  normalizeSignals(files, ["passage", "pairs"], files);
}

/** Scales each of `names` to the range from 0 to 1, relative to its top value in `referenceFiles`. */
export function normalizeSignals(files: RankedFile[], names: Signal[], referenceFiles: RankedFile[]): void {
  for (const name of names) {
    const normalizer = computeMax(referenceFiles.map(({ signals }) => signals[name] ?? 0)) + SMOOTHING;
    for (const { signals } of files) signals[name] = Math.min(1, (signals[name] ?? 0) / normalizer);
  }
}

function countKeys(maps: Map<number, number>[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const map of maps) for (const key of map.keys()) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
