import type { CheckoutIndex } from "../index/checkout_index.ts";
import { parseFiles, takeFilesWithin } from "../index/deferred_parsing.ts";
import { getGraph } from "./graph.ts";

/** Each round gives a query one more step from its subject. */
const MAX_ROUNDS = 8;
/** Another round is not worth its time for less than this fraction of the budget. */
const MIN_REMAINING_SHARE = 0.1;

/**
 * Returns the result of `runQuery`. If the graph is partial, first parses up to `maxBytes` of the files that the query
 * reads or looks for, and runs it again on an index that has them.
 */
export async function runWithParsedFiles<Result>(
  index: CheckoutIndex,
  maxBytes: number,
  runQuery: (index: CheckoutIndex) => Result,
): Promise<Result> {
  let remainingBytes = maxBytes;
  const attemptedPaths = new Set<string>();
  for (let round = 0; index.pending.count > 0 && round < MAX_ROUNDS; round++) {
    if (remainingBytes < maxBytes * MIN_REMAINING_SHARE) break;
    const { requests } = getGraph(index);
    let getOutcome: () => Result;
    try {
      const result = runQuery(index);
      getOutcome = () => result;
    } catch (error) {
      // A symbol that was not found may be in one of the requested files.
      getOutcome = () => {
        throw error;
      };
    }
    const requestedPaths = requests.listPaths().filter((path) => !attemptedPaths.has(path));
    // The most important file is parsed whatever its size.
    const firstSize = round === 0 && requestedPaths.length > 0 ? index.files.get(requestedPaths[0])!.size : 0;
    const paths = takeFilesWithin(index, requestedPaths, Math.max(remainingBytes, firstSize));
    if (paths.length === 0) return getOutcome();
    for (const path of paths) {
      attemptedPaths.add(path);
      remainingBytes -= index.files.get(path)!.size;
    }
    index = await parseFiles(index, paths);
  }
  return runQuery(index);
}
