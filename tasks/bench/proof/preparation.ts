import { DataPaths } from "../../../src/base/data_paths.ts";
import { acquireScratchCheckout } from "../../../src/checks/scratch/scratch_checkout.ts";
import { FILE_MODE, scanCheckout } from "../../../src/system/scan/scan.ts";
import { removePath } from "../../support/files.ts";
import { runCommand } from "../../support/project.ts";
import { computeQuantile } from "../support/cost.ts";

const FILE_COUNT = 5000;
const ROUNDS = 11;

/** Returns the median time to lock a used scratch checkout of FILE_COUNT files and revert five of them, in ms. */
export async function measurePreparation(): Promise<number> {
  const directory = Deno.realPathSync(Deno.makeTempDirSync());
  const checkout = `${directory}/repository`;
  const paths = new DataPaths(`${directory}/data/istok.db`);
  const getPath = (index: number): string => `src/${index % 20}/${index % 500}/${index}.js`;
  for (let index = 0; index < FILE_COUNT; index++) {
    Deno.mkdirSync(`${checkout}/src/${index % 20}/${index % 500}`, { recursive: true });
    Deno.writeTextFileSync(`${checkout}/${getPath(index)}`, `// ${index}\n`.repeat(200));
  }
  const script = "git init -q && git add -A && git -c user.name=Bench -c user.email=bench@example.com commit -qm Start";
  await runCommand("sh", ["-c", script], { cwd: checkout });
  const times: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const scan = await scanCheckout(checkout, paths.scanCache);
    const file = { mode: FILE_MODE.plain, content: new TextEncoder().encode(`// round ${round}\n`) };
    const replacements = new Map(Array.from({ length: 5 }, (_, index) => [getPath(round * 5 + index), file]));
    const startTime = performance.now();
    await using scratch = await acquireScratchCheckout(paths, checkout);
    await scratch.syncToScan(scan, { replacements });
    times.push(performance.now() - startTime);
  }
  removePath(directory);
  return computeQuantile(times.slice(1), 0.5);
}
