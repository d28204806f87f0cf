import { join } from "node:path";
import { removePath } from "../../support/files.ts";
import { runCommand } from "../../support/project.ts";
import {
  type BenchmarkConfig,
  computeQuantile,
  type Cost,
  measureCost,
  measureInitCost,
  roundMetric,
} from "../support/cost.ts";

const COLUMNS: [keyof Cost, string][] = [["seconds", "s"], ["cpuSeconds", "CPU s"], ["memoryMib", "peak MiB"], [
  "diskMib",
  "disk MiB",
]];

/** Alternates Istok and CodeGraph on one copy of corpus, so that system load affects both equally. */
export async function compareColdIndexes(
  bench: BenchmarkConfig,
  corpus: string,
  codegraph: string | undefined,
  runCount: number,
): Promise<Record<string, number>> {
  const copy = join(bench.tempDirectory, "corpus");
  const istokDirectory = join(bench.tempDirectory, "data");
  const codegraphDirectory = join(copy, ".codegraph");
  await runCommand("cp", ["-R", corpus, copy]);
  await runCommand("sync", []);
  const istokCosts: Cost[] = [];
  const codegraphCosts: Cost[] = [];
  for (let round = 0; round < runCount; round++) {
    if (codegraph) codegraphCosts.push(await measureCost(bench, [codegraph, "init", copy], codegraphDirectory));
    removePath(codegraphDirectory);
    istokCosts.push(await measureInitCost(bench, copy, istokDirectory));
    removePath(istokDirectory);
  }
  removePath(copy);

  const row: Record<string, number> = {};
  for (const [key, heading] of COLUMNS) {
    const computeMedian = (costs: Cost[]): number => computeQuantile(costs.map((cost) => cost[key]), 0.5);
    row[heading] = roundMetric(computeMedian(istokCosts));
    if (codegraph) row[`${heading} ratio`] = roundMetric(computeMedian(codegraphCosts) / computeMedian(istokCosts));
  }
  return row;
}
