import { runMergeSimulation } from "./merge_simulation.ts";

// ISTOK_MERGE_SEEDS=FIRST-LAST runs other seeds.
const [firstSeed, lastSeed = firstSeed] = (Deno.env.get("ISTOK_MERGE_SEEDS") ?? "1-2").split("-").map(Number);

for (let seed = firstSeed; seed <= lastSeed; seed++) {
  Deno.test(`two mergers that are killed at random keep the target green and lose no work (seed ${seed})`, async () => {
    await runMergeSimulation(seed);
  });
}
