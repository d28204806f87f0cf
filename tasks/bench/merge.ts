/** Merges 20 tasks in a generated repository of 5,000 files, with and without a task that fails the check. */
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import type { MergeResult } from "../../src/services/merge/merge_tasks.ts";
import { removePath } from "../support/files.ts";
import { EXECUTABLE, runCommand } from "../support/project.ts";
import { buildEnvironment, roundMetric } from "./support/cost.ts";

const TASK_COUNT = 20;
const FILE_LINES = 60;

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: { files: { type: "string", default: "5000" } },
  allowPositionals: true,
});
const badNumbers = positionals.length > 0 ? positionals.map(Number) : [0, 13];
const tempDirectory = Deno.makeTempDirSync();
const repository = join(tempDirectory, "repository");
const runLog = join(tempDirectory, "runs");
const options = { cwd: repository, env: buildEnvironment({ istok: EXECUTABLE, tempDirectory }), clearEnv: true };

function getSourcePath(index: number): string {
  return `src/module_${index % 100}/file_${index}.txt`;
}

function writeFile(path: string, text: string, append: boolean = false): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text, { append });
}

function runGit(args: string[], cwd: string = repository): Promise<string> {
  return runCommand("git", args, { ...options, cwd });
}

function runIstok(args: string[]): Promise<string> {
  return runCommand(EXECUTABLE, ["--json", ...args], options);
}

async function createProject(): Promise<void> {
  for (let index = 0; index < Number(values.files); index++) {
    writeFile(join(repository, getSourcePath(index)), `Line of file ${index}\n`.repeat(FILE_LINES));
  }
  writeFile(join(repository, "check.sh"), `printf x >> '${runLog}'\ntest ! -e bad\n`);
  writeFile(join(tempDirectory, ".gitconfig"), "[user]\nname = Benchmark\nemail = benchmark@example.com\n");
  await runGit(["init", "--quiet", "--initial-branch=main"]);
  await runGit(["add", "--all"]);
  await runGit(["commit", "--quiet", "--message=Start"]);
  await runIstok(["init"]);
  await runIstok(["check", "add", "test", "--", "sh", "check.sh"]);
  await runIstok(["project", "config", "review", "never"]);
}

/** Every second task commits its work. The tasks are completed by override, since only their merge is measured. */
async function createDoneTasks(round: number, badNumber: number): Promise<void> {
  const reason = ["--override-reason", "Benchmark"];
  for (let number = 1; number <= TASK_COUNT; number++) {
    const claim = await runIstok([
      "task",
      "start",
      "--worktree",
      "--title",
      `Edit ${number}`,
      "--without-retrieval",
      ...reason,
    ]);
    const { checkout, task_id } = JSON.parse(claim).result.run;
    for (let offset = 0; offset < 3; offset++) {
      writeFile(join(checkout, getSourcePath(number * 3 + offset)), `Round ${round}\n`, true);
    }
    if (number === badNumber) writeFile(join(checkout, "bad"), "");
    if (number % 2 === 0) await runGit(["commit", "--quiet", "--all", `--message=Edit ${number}`], checkout);
    await runIstok(["task", "done", task_id, "--note", "Edited", "--allow-unvalidated", ...reason]);
  }
}

async function measureMerge(badNumber: number): Promise<void> {
  writeFile(runLog, "");
  const timePath = join(tempDirectory, "time");
  const args = ["-q", "-f", "%e %U %S", "-o", timePath, EXECUTABLE, "--json", "task", "merge", "--all"];
  const { stdout } = await new Deno.Command("time", { ...options, args, stderr: "inherit" }).output();
  const { tasks }: MergeResult = JSON.parse(new TextDecoder().decode(stdout)).result;
  const [seconds, userSeconds, systemSeconds] = Deno.readTextFileSync(timePath).split(" ").map(Number);
  const mergedCount = tasks.filter(({ outcome }) => outcome === "merged").length;
  if (mergedCount !== TASK_COUNT - (badNumber ? 1 : 0)) {
    throw new Error(`${mergedCount} tasks merged: ${JSON.stringify(tasks)}`);
  }
  const formatShare = (total: number): string => `${roundMetric(total * 1000 / TASK_COUNT)} ms`;
  console.log(
    `${badNumber ? `Task ${badNumber} is bad` : "No task is bad"}: ${
      Deno.readTextFileSync(runLog).length
    } runs of the check, ` +
      `${formatShare(seconds)} a task (${formatShare(userSeconds + systemSeconds)} of CPU time)`,
  );
}

try {
  await createProject();
  for (const [round, badNumber] of badNumbers.entries()) {
    await createDoneTasks(round, badNumber);
    await measureMerge(badNumber);
  }
} finally {
  removePath(tempDirectory);
}
