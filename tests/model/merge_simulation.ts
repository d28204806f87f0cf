import assert from "node:assert/strict";
import { readTextIfPresent, statIfPresent } from "../../src/system/fs/files.ts";
import { SeededRandom } from "../../tasks/stress/random.ts";
import { CHECK_SCRIPT, createMergeProject, editLines, finishTask, startTask } from "../support/merge.ts";
import { ISTOK } from "../support/sandbox.ts";

const TASK_COUNT = 6;
const KILLS_PER_PROCESS = 3;
const MAX_GIT_CALLS = 150;
const MAX_KILL_DELAY_MS = 3000;

/** After CHECK_SCRIPT passes, appends the tree that it ran on to ~/passed. */
const LOGGING_CHECK = `${CHECK_SCRIPT}export GIT_INDEX_FILE="$HOME/index.$$"
git add -A && git write-tree >> "$HOME/passed"
`;

/** Kills the merger's process group before, during or after its git call number $KILL_AT. */
const GIT_WRAPPER = `#!/bin/sh
PATH=\${PATH#*:}
printf x >> "$CALL_LOG"; read -r calls < "$CALL_LOG"
[ "\${#calls}" = "$KILL_AT" ] || exec git "$@"
case $KILL_WHEN in
  before) kill -9 "-$MERGER_PID"; exit 1 ;;
  during) kill -9 "$MERGER_PID"; exec git "$@" ;;
  after) git "$@"; kill -9 "-$MERGER_PID" ;;
esac
`;

/** Merges random tasks from two processes that are killed at random, and checks the invariants of the merge queue. */
export async function runMergeSimulation(seed) {
  const random = new SeededRandom(`merge ${seed}`);
  await using sandbox = await createMergeProject({ files: { "check.sh": LOGGING_CHECK } });
  const tasks = [];
  for (let index = 0; index < TASK_COUNT; index++) tasks.push(await createRandomTask(sandbox, random, index));
  const startCommit = sandbox.git(["rev-parse", "main"]);
  if (random.sampleOneIn(4)) sandbox.git(["switch", "-q", "--detach"]);
  sandbox.write({ "notes.md": "The user's draft\n" });
  sandbox.write({ passed: "", "bin/git": GIT_WRAPPER }, sandbox.home);
  Deno.chmodSync(`${sandbox.home}/bin/git`, 0o755);

  const killCounts = await Promise.all(
    ["a", "b"].map((name) => runMerger(sandbox, tasks, new SeededRandom(`${seed} ${name}`))),
  );
  const { stdout, stderr } = await sandbox.run("--json task merge --all");
  assert.ok(stdout, stderr);
  checkTargetHistory(sandbox, startCommit);
  await checkTasks(sandbox, tasks);
  assert.equal(sandbox.git(["status", "--porcelain"]), "?? notes.md");
  sandbox.git(["fsck", "--no-dangling"]);
  return killCounts[0] + killCounts[1];
}

async function createRandomTask(sandbox, random, index) {
  const kind = random.pick(["independent", "same file", "conflict", "conflict", "left", "right", "bad"]);
  const files = {
    [`own_${index}.txt`]: `Task ${index}\n`,
    ...kind === "same file" && { "a.txt": editLines({ [8 + 4 * index]: `task ${index}` }) },
    ...kind === "conflict" && { "a.txt": editLines({ 2: `task ${index}` }) },
    ...["left", "right", "bad"].includes(kind) && { [kind]: "" },
  };
  const task = await startTask(sandbox, `Task ${index}`);
  const committedCount = random.nextInt(3);
  Object.entries(files).forEach(([path, content], fileIndex) => {
    sandbox.write({ [path]: content }, task.checkout);
    if (fileIndex < committedCount) sandbox.commit(`Write ${path}`, task.checkout);
  });
  await finishTask(sandbox, task, { override: kind === "bad" });
  return { ...task, kind, files };
}

/** Returns how many of its processes were killed before they ended. */
async function runMerger(sandbox, tasks, random) {
  let killCount = 0;
  for (let attempt = 0; attempt < KILLS_PER_PROCESS; attempt++) {
    const killWhen = random.pick(["before", "during", "after", "timer"]);
    const selection = random.sampleOneIn(3) ? String(random.pick(tasks).number) : "--all";
    const child = new Deno.Command("sh", {
      args: ["-c", 'MERGER_PID=$$ exec "$0" "$@"', ISTOK, "--json", "task", "merge", selection],
      ...{ cwd: sandbox.repo, clearEnv: true, detached: true, stdout: "null", stderr: "piped" },
      env: {
        ...sandbox.env,
        PATH: `${sandbox.home}/bin:${sandbox.env.PATH}`,
        CALL_LOG: `${sandbox.home}/calls.${crypto.randomUUID()}`,
        KILL_AT: String(killWhen === "timer" ? 0 : 1 + random.nextInt(MAX_GIT_CALLS)),
        KILL_WHEN: killWhen,
      },
    }).spawn();
    const timer = killWhen === "timer"
      ? setTimeout(() => killGroup(child.pid), random.nextInt(MAX_KILL_DELAY_MS))
      : undefined;
    const { signal, stderr } = await child.output();
    clearTimeout(timer);
    if (signal) killCount++;
    // A named task may have been reopened by the other process.
    else if (stderr.length > 0) assert.match(new TextDecoder().decode(stderr), /"code":"invalid_transition"/);
  }
  return killCount;
}

function killGroup(pid) {
  try {
    Deno.kill(-pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** The target only moved forward, and only to trees that passed the check. */
function checkTargetHistory(sandbox, startCommit) {
  const passedTrees = Deno.readTextFileSync(`${sandbox.home}/passed`).split("\n");
  const positions = sandbox.git(["reflog", "--format=%H %T", "main"]).split("\n").map((line) => line.split(" "))
    .reverse();
  assert.equal(positions[0][0], startCommit);
  assert.equal(positions.at(-1)[0], sandbox.git(["rev-parse", "main"]));
  positions.slice(1).forEach(([commit, tree], index) => {
    assert.ok(passedTrees.includes(tree), `main pointed at ${commit}, which did not pass the check`);
    sandbox.git(["merge-base", "--is-ancestor", positions[index][0], commit]);
  });
}

/** Each task is merged exactly once, or else is reopened for a real cause with all its work. */
async function checkTasks(sandbox, tasks) {
  const trailers = sandbox.git(["log", "--format=%(trailers:key=Istok-Task,valueonly)", "main"]).split(/\s+/).map(
    Number,
  );
  const mainPaths = sandbox.git(["ls-tree", "--name-only", "main"]).split("\n");
  const mainLines = sandbox.git(["show", "main:a.txt"]).split("\n");
  const stored = new Map((await sandbox.runJson("task list")).tasks.map((task) => [task.number, task]));
  const isMerged = ({ number }) => stored.get(number).merge_status === "merged";
  const mergedKinds = tasks.filter(isMerged).map(({ kind }) => kind);
  for (const task of tasks) {
    const { number, kind, files, checkout } = task;
    const description = `task ${number} (${kind})`;
    assert.equal(trailers.filter((trailer) => trailer === number).length, Number(isMerged(task)), description);
    assert.equal(mainPaths.includes(Object.keys(files)[0]), isMerged(task), description);
    if (isMerged(task)) {
      assert.equal(mainLines.includes(`task ${number - 1}`), "a.txt" in files, description);
      assert.equal(statIfPresent(checkout), undefined, description);
      continue;
    }
    assert.equal(stored.get(number).state, "ready", description);
    const opposingKind = { conflict: "conflict", left: "right", right: "left" }[kind];
    assert.ok(kind === "bad" || mergedKinds.includes(opposingKind), `${description} was reopened without a cause`);
    for (const [path, content] of Object.entries(files)) {
      assert.equal(readTextIfPresent(`${checkout}/${path}`), content, description);
    }
  }
  const keptCount = tasks.length - mergedKinds.length;
  assert.equal(sandbox.git(["branch", "--list", "istok/*"]).split("\n").filter(Boolean).length, keptCount);
  assert.equal(sandbox.git(["worktree", "list"]).split("\n").length, 1 + keptCount);
}
