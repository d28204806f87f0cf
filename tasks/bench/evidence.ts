/** Measures the overhead of the evidence check on a clone of CORPUS, and peak memory with 1 GB of command output. */
import { join, resolve } from "node:path";
import { removePath } from "../support/files.ts";
import { EXECUTABLE, runCommand } from "../support/project.ts";
import { buildEnvironment, computeQuantile, measureCost, roundMetric } from "./support/cost.ts";

const ROUNDS = 31;
const OUTPUT_BYTES = 1e9;

const [corpus] = Deno.args;
if (!corpus) throw new Error("Usage: deno task bench:evidence CORPUS, where CORPUS is a git repository");
const bench = { istok: EXECUTABLE, tempDirectory: Deno.makeTempDirSync() };
const repository = join(bench.tempDirectory, "repository");
const locationArgs = ["--dir", repository, "--database", join(bench.tempDirectory, "data", "istok.db")];

function runIstok(command: string, ...extraArgs: string[]): Promise<string> {
  return runCommand(EXECUTABLE, [...command.split(" "), ...locationArgs, ...extraArgs], {
    env: buildEnvironment(bench),
    clearEnv: true,
  });
}

async function timeRunCommand(verb: string): Promise<number> {
  const startTime = performance.now();
  await runIstok(`run ${verb} --task 1`, "--", "test", "-d", ".");
  return performance.now() - startTime;
}

/** Each round calls prepare and then times both commands, so that system load affects them equally. */
async function compareExecAndValidate(label: string, prepare: (round: number) => void): Promise<void> {
  const rounds: { exec: number; validate: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    prepare(round);
    rounds.push({ exec: await timeRunCommand("exec"), validate: await timeRunCommand("validate") });
  }
  const computeMedian = (selectValue: (times: typeof rounds[0]) => number): number =>
    roundMetric(computeQuantile(rounds.map(selectValue), 0.5));
  console.log(
    `${label}: run exec ${computeMedian(({ exec }) => exec)} ms, run validate ${
      computeMedian(({ validate }) => validate)
    } ms, ` +
      `added ${computeMedian(({ exec, validate }) => validate - exec)} ms (medians of ${ROUNDS})`,
  );
}

try {
  await runCommand("git", ["clone", "--quiet", resolve(corpus), repository]);
  await runIstok("init");
  await runIstok("task start --title Measure");
  const files = (await runCommand("git", ["ls-files", "-z"], { cwd: repository })).split("\0").slice(0, -1);
  console.log(`${files.length} files`);
  await compareExecAndValidate("No change", () => {});
  await compareExecAndValidate(
    "After an edit",
    () => Deno.writeTextFileSync(join(repository, files.at(-1)!), "\n", { append: true }),
  );
  await compareExecAndValidate(
    "After a new file",
    (round) => Deno.writeTextFileSync(join(repository, `new_${round}.txt`), ""),
  );

  const outputScript = `head -c ${OUTPUT_BYTES} < <(yes 'ok 12 - a line of a test run, with http://a/url')`;
  const command = [EXECUTABLE, "run", "validate", "--task", "1", ...locationArgs, "--shell", "--", outputScript];
  const { seconds, memoryMib, diskMib } = await measureCost(
    bench,
    command,
    join(bench.tempDirectory, "data", "artifacts"),
  );
  console.log(
    `1 GB of output: ${roundMetric(seconds)} s, peak memory ${roundMetric(memoryMib)} MiB, log ${
      roundMetric(diskMib)
    } MiB`,
  );
} finally {
  removePath(bench.tempDirectory);
}
