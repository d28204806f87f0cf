import type { QueryMatches } from "../files/candidate_set.ts";
import type { RankedFile } from "../files/rank.ts";
import { getPartCodes, listSymbolNames } from "../files/symbol_signals.ts";
import { normalizeSignals } from "../files/text_signals.ts";
import { computeMax, saturateFrequency, sumBy } from "../scoring/math.ts";

const TYPICAL_NAME_COUNT = 30;
/** With this power of the IDF, only a task's few rarest terms count. */
const IDF_EXPONENT = 8;

/** Adds the signals of the task's terms in a file's definitions and chunks. */
export function addStructureSignals(files: RankedFile[], { terms }: QueryMatches): void {
  const titleIdf = terms.map(({ traits }) => traits.inTitle && !traits.joined ? traits.idf! : 0);
  const rareWeights = terms.map(({ traits }) => traits.joined ? 0 : traits.idf! ** IDF_EXPONENT);
  const totalWeight = sumBy(rareWeights, Number) || 1;
  for (const file of files) {
    const { signals, layout, termPositions: { frequencies, chunkTerms } } = file;
    const names = listSymbolNames(file);
    const namePartsByCode = Map.groupBy(names.flatMap(getPartCodes), (code) => code);
    const presentTerms = [...terms.keys()].filter((term) => frequencies[term] > 0);
    signals.symbolTerms = sumBy(presentTerms, (term) => {
      const count = namePartsByCode.get(terms[term].code)?.length ?? 0;
      return terms[term].textWeight * saturateFrequency(count, 1, names.length / TYPICAL_NAME_COUNT);
    });
    signals.rareCoverage = Math.sqrt(sumBy(presentTerms, (term) => rareWeights[term]) / totalWeight);
    const titleMatches = new Float32Array(layout.chunkStarts.length);
    for (const { chunk, term, count } of chunkTerms) {
      titleMatches[chunk] += titleIdf[term] * saturateFrequency(count, 1);
    }
    signals.titlePassage = computeMax(titleMatches);
  }
  const sourceFiles = files.filter(({ entry }) => entry.kind === "source");
  // The fit sees only fixes to source files, so it cannot learn when a task is about configuration or prose.
  const sourceCoverage = computeMax(sourceFiles.map(({ signals }) => signals.titleCoverage!));
  for (const { signals } of files) signals.exclusiveMatch = Number(signals.titleCoverage! > 2 * sourceCoverage);
  normalizeSignals(files, ["symbolTerms", "rareCoverage", "titlePassage"], sourceFiles);
}
