import { getGraph } from "../../graph/graph.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import type { RankedFile } from "../files/rank.ts";
import { loadSource } from "../files/source.ts";

const CHUNKS_PER_SEED = 3;
const IDENTIFIER = /[\w$]{4,}/g;

/**
 * A task's terms often match a caller of the faulty code, so the `seeds`, which are the top files with their weights,
 * boost what they import. Returns the total weight of the seeds whose best chunks use each identifier.
 */
export function addRelatedSignals(
  index: CheckoutIndex,
  files: RankedFile[],
  seeds: Map<RankedFile, number>,
): Map<string, number> {
  const usedNames = new Map<string, number>();
  for (const [seed, share] of seeds) {
    const { path } = seed.entry.file;
    const imports = new Set(getGraph(index).listImports(path));
    for (const name of extractBestIdentifiers(index, seed)) usedNames.set(name, (usedNames.get(name) ?? 0) + share);
    for (const file of files.filter(({ entry }) => imports.has(entry.file.path))) {
      file.signals.imported = Math.sqrt((file.signals.imported ?? 0) ** 2 + share);
      if (seed === files[0]) file.importedBy = path;
    }
  }
  return usedNames;
}

function extractBestIdentifiers(index: CheckoutIndex, { entry, layout, termPositions }: RankedFile): Set<string> {
  const [{ lines }, { chunkStarts }, { chunkScores }] = [loadSource(index, entry.file), layout, termPositions];
  const bestChunks = [...chunkScores.keys()].sort((a, b) => chunkScores[b] - chunkScores[a]).slice(0, CHUNKS_PER_SEED);
  const bestLines = bestChunks.flatMap((chunk) =>
    lines.slice(chunkStarts[chunk] - 1, (chunkStarts[chunk + 1] ?? Infinity) - 1)
  );
  return new Set(bestLines.join("\n").match(IDENTIFIER));
}
