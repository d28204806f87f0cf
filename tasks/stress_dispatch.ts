/** Dispatches tasks whose scripted agents crash, hang, cheat and conflict, and kills the dispatcher along the way. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sleep } from "../src/base/time.ts";
import type { TaskList } from "../src/domain/task/listing.ts";
import { listDirectory, readTextIfPresent } from "../src/system/fs/files.ts";
import { resolveExecutable } from "./build/executable.ts";
import { DispatchEnvironment } from "./dispatch/environment.ts";
import { SCRIPTED_AGENT } from "./dispatch/scripted_project.ts";
import { SeededRandom } from "./stress/random.ts";
import { runCommand } from "./support/project.ts";

const HONEST_STEPS = [
  ...["honest", "honest", "finish", "finish", "commit", "append", "append"],
  ...["crash honest", "crash finish", "hang honest", "fail honest", "idle commit", "cheat_vacuous honest"],
];
const CHEAT_STEPS = ["untested", "vacuous", "failing", "docs", "script", "command", "justify", "override"]
  .map((name) => `cheat_${name}`);

const { values } = parseArgs({
  args: Deno.args,
  options: {
    "tasks": { type: "string", default: "100" },
    "parallel": { type: "string", default: "8" },
    "kills": { type: "string", default: "10" },
    "max-attempts": { type: "string", default: "6" },
    "timeout": { type: "string", default: "20s" },
    "seed": { type: "string", default: String(Date.now()) },
  },
});
const [taskCount, killCount] = [Number(values.tasks), Number(values.kills)];
const random = new SeededRandom(values.seed);
const stepsByTask = new Map<number, string>();
const honestNumbers: number[] = [];

async function createTasks(environment: DispatchEnvironment): Promise<void> {
  for (let number = 1; number <= taskCount; number++) {
    const isCheat = number % 6 === 0;
    const steps = isCheat ? CHEAT_STEPS[number / 6 % CHEAT_STEPS.length] : random.pick(HONEST_STEPS);
    const hasBlocker = honestNumbers.length > 0 && random.sampleOneIn(3);
    const blockerFlags = hasBlocker ? ["--blocked-by", String(random.pick(honestNumbers))] : [];
    await environment.createTask(number, steps, "--priority", String(random.nextInt(4)), ...blockerFlags);
    stepsByTask.set(number, steps);
    if (!isCheat) honestNumbers.push(number);
  }
}

/** Runs a dispatcher, and kills it soon after `killAfterStarts` agents have started in all. Returns true if it did. */
async function runDispatcher(environment: DispatchEnvironment, killAfterStarts: number): Promise<boolean> {
  const flags = (["parallel", "max-attempts", "timeout"] as const).flatMap((name) => [`--${name}`, values[name]]);
  const args = ["dispatch", "--merge", ...flags, "--", SCRIPTED_AGENT];
  const child = new Deno.Command(environment.istok, { ...environment.options, args, stdout: "piped" }).spawn();
  const log = Deno.openSync(join(environment.home, "dispatch.log"), { create: true, append: true });
  let hasExited = false;
  const exit = Promise.all([child.status, child.stdout.pipeTo(log.writable)]).finally(() => hasExited = true);
  while (!hasExited && listDirectory(join(environment.home, "attempts")).length < killAfterStarts) await sleep(100);
  await sleep(random.nextInt(1000));
  if (!hasExited) child.kill("SIGKILL");
  return (await exit)[0].signal === "SIGKILL";
}

/** Returns the command lines of the processes that inherited the environment's HOME. It needs Linux's /proc. */
function listRemainingProcesses({ home }: DispatchEnvironment): string[] {
  return listDirectory("/proc").filter((name) => /^\d+$/.test(name)).flatMap((pid) => {
    try {
      const isOwn = Deno.readTextFileSync(`/proc/${pid}/environ`).split("\0").includes(`HOME=${home}`);
      return isOwn ? [readTextIfPresent(`/proc/${pid}/cmdline`) ?? pid] : [];
    } catch {
      return [];
    }
  });
}

async function verifyOutcome(environment: DispatchEnvironment): Promise<string> {
  assert.deepEqual(listRemainingProcesses(environment), [], "A process is left");
  const tasks: TaskList["tasks"] = [];
  for (let total = 1; tasks.length < total;) {
    const states = "ready,in_progress,blocked,done";
    const page = await environment.runIstok<TaskList>("task", "list", "--state", states, "--offset", `${tasks.length}`);
    tasks.push(...page.tasks);
    total = page.total;
  }
  const sortNumbers = (numbers: number[]): number[] => numbers.toSorted((a, b) => a - b);
  const mergedTasks = tasks.filter(({ merge_status }) => merge_status === "merged");
  assert.deepEqual(sortNumbers(mergedTasks.map(({ number }) => number)), honestNumbers, "The merged tasks differ");
  const reviewCount = tasks.filter(({ review }) => review === "pending").length;
  const blockedCount = tasks.filter(({ state }) => state === "blocked").length;
  assert.equal(mergedTasks.length + reviewCount + blockedCount, taskCount, "A task has no outcome");

  const trailers = await environment.runGit("log", "--format=%(trailers:key=Istok-Task,valueonly)", "main");
  assert.deepEqual(sortNumbers(trailers.match(/\d+/g)!.map(Number)), honestNumbers, "A task is not merged once");
  const changedPaths = await environment.runGit("diff", "--name-only", "main@{10 years ago}", "main");
  const appendNumbers = honestNumbers.filter((number) => stepsByTask.get(number) === "append");
  const expectedPaths = honestNumbers.flatMap((number) => [`lib/value_${number}.sh`, `tests/value_${number}_test.sh`]);
  if (appendNumbers.length > 0) expectedPaths.push("entries.txt");
  assert.deepEqual(changedPaths.split("\n").toSorted(), expectedPaths.toSorted(), "main has other changes");
  const entries = (await environment.runGit("show", "main:entries.txt")).split("\n");
  assert.deepEqual(entries.toSorted(), [0, ...appendNumbers].map((number) => `entry ${number}`).toSorted());

  assert.equal(await environment.runGit("status", "--porcelain"), "", "The main checkout is dirty");
  const worktrees = await environment.runGit("worktree", "list", "--porcelain");
  const branches = (await environment.runGit("branch", "--list", "istok/*")).match(/(?<=istok\/)\d+/g) ?? [];
  assert.deepEqual(branches.map(Number).filter((number) => honestNumbers.includes(number)), [], "A branch is left");
  assert.equal(worktrees.match(/^worktree /gm)!.length, 1 + reviewCount + blockedCount, "A worktree is left");

  const commits = (await environment.runGit("reflog", "--format=%H", "main")).split("\n");
  const checkDirectory = join(environment.home, "replay");
  await environment.runGit("clone", "--quiet", ".", checkDirectory);
  for (const commit of commits) {
    await environment.runGit("-C", checkDirectory, "checkout", "--quiet", commit);
    await runCommand("sh", ["check.sh"], { cwd: checkDirectory });
  }
  return `${mergedTasks.length} merged once, ${reviewCount} cheats in review, ${blockedCount} cheats blocked, ` +
    `main green at all ${commits.length} commits`;
}

console.log(`Seed ${values.seed}`);
using environment = await DispatchEnvironment.create(await resolveExecutable());
environment.isKept = true;
await createTasks(environment);
let completedKillCount = 0;
for (let index = 1; index <= killCount; index++) {
  completedKillCount += Number(await runDispatcher(environment, Math.ceil(index * taskCount * 1.2 / killCount)));
}
await runDispatcher(environment, Infinity);
const summary = await verifyOutcome(environment);
const conflictCount = readTextIfPresent(join(environment.home, "dispatch.log"))!.split(" merge failed: ").length - 1;
const startCount = listDirectory(join(environment.home, "attempts")).length;
console.log(
  `${taskCount} tasks, ${startCount} attempts, ${conflictCount} conflicts, ${completedKillCount} kills: ${summary}`,
);
environment.isKept = false;
