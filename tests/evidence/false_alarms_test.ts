import assert from "node:assert/strict";
import { buildHandoffSummary } from "../../src/services/run/handoff_summary.ts";
import { buildDoneCommand, createRepository } from "./repository.ts";

const DONE = buildDoneCommand();
const VALIDATE = "run validate --task 1";
const SOURCE_CHECK = { "check.sh": "grep -q good a.js\n", "a.js": "good\n" };
/** Prints the summary of pytest, with one test for each file in `tests`. */
const COUNTING_CHECK = 'set -- tests/*; echo "$# passed in 0.01s"\n';

const getChangedPaths = ({ evidence }) => evidence.changed_files.map(({ path }) => path);

/** Each case has the script of a check, and how often it runs in the first task and in the second. */
const WRITING_CHECKS = {
  "a report with timings": { script: "echo $$ > junit.xml", runCounts: [2, 1] },
  "a report with a new name each time": {
    script: "mkdir -p reports; echo a > reports/run-10$$.json",
    runCounts: [2, 1],
  },
  "a file of an unknown kind": { script: "echo $$ > state.bin", runCounts: [3, 1] },
  "ignored compiler output": { script: "mkdir -p lib; cp a.js lib/a.js", runCounts: [2, 1] },
  "a temporary file": { script: "echo a > input.tmp; rm input.tmp", runCounts: [2, 1] },
  "an unignored cache": { script: "mkdir -p __pycache__; echo $$ > __pycache__/a.pyc", runCounts: [1, 1] },
};

for (const [name, { script, runCounts }] of Object.entries(WRITING_CHECKS)) {
  Deno.test(`a check that writes ${name} passes, and then runs once`, async () => {
    await using machine = await createRepository({ ".gitignore": "lib/\n", "a.js": "", "check.sh": `${script}\n` });
    for (const expectedCount of runCounts) {
      const previousCount = machine.listStatuses().length;
      const task = await machine.startTask();
      machine.write({ "work.js": `${task}\n` });
      if (name === "a report with timings") machine.runShell("sh check.sh");
      const changedPaths = getChangedPaths(await machine.runJson(buildDoneCommand(task)));
      assert.deepEqual(changedPaths.filter((path) => !path.startsWith("reports/")), ["work.js"]);
      assert.equal(machine.listStatuses().length - previousCount, expectedCount);
    }
  });
}

Deno.test("a file that another process writes during every run is a changed file of a pass in a scratch checkout", async () => {
  await using machine = await createRepository({ "a.js": "" });
  machine.write({ "check.sh": `echo $$ > "$(cat ${machine.root}/target)"\n`, "../target": `${machine.repo}/data.bin` });
  await machine.startTask();
  await machine.runJson(VALIDATE);
  assert.deepEqual(machine.listStatuses(), ["void", "void", "passed"]);
  assert.ok(getChangedPaths(await machine.runJson("run show --task 1")).includes("data.bin"));
});

Deno.test("a check that rewrites a tracked file passes although it fails in a scratch checkout", async () => {
  await using machine = await createRepository({
    "a.js": "same\n",
    "check.sh": "echo same > a.js; case $PWD in */scratch/*) echo >> ../isolated; exit 1; esac\n",
  });
  for (const task of [1, 2]) {
    await machine.startTask();
    await machine.runJson(buildDoneCommand(task));
  }
  assert.deepEqual(machine.listStatuses(), ["void", "passed", "void", "passed"]);
  assert.equal(machine.runShell("find .. -name isolated -exec cat {} + | wc -l"), "1");
});

Deno.test("two checks whose outputs differ each time do not make each other stale forever", async () => {
  await using machine = await createRepository({ "a.sh": "echo $$ > a.bin\n", "b.sh": "echo $$ > b.bin\n" }, {
    checks: { a: "sh a.sh", b: "sh b.sh" },
  });
  await machine.startTask();
  assert.equal((await machine.runJson(DONE)).evidence.level, "required");
});

for (const exitCode of [0, 1]) {
  Deno.test(`a formatter that rewrites a tracked file and exits with ${exitCode} runs again in the same call`, async () => {
    const format = `grep -q formatted a.js || { echo good formatted > a.js; exit ${exitCode}; }\n`;
    await using machine = await createRepository({ ...SOURCE_CHECK, "format.sh": format }, {
      checks: { test: "sh check.sh", format: "sh format.sh" },
    });
    await machine.startTask();
    const { validations } = await machine.runJson(VALIDATE);
    assert.deepEqual(validations.map(({ check_name, status }) => `${check_name} ${status}`), [
      "test passed",
      "format passed",
    ]);
    assert.deepEqual((await machine.runJson("run wait --task 1")).validations, validations);
    const result = await machine.runJson(DONE);
    assert.deepEqual([getChangedPaths(result), result.executions, result.evidence.flaky], [["a.js"], [], []]);
  });
}

const FAILURE_RESPONSES = {
  "fixed": ["echo good > a.js; echo more > b.js", ["sh check.sh"]],
  "stashed": ["git stash -q", []],
  "left on its branch": ["git checkout -qb other; git commit -qam Work; git checkout -q main", []],
};

for (const [name, [script, expected]] of Object.entries(FAILURE_RESPONSES)) {
  Deno.test(`failing work that is ${name} is ${expected.length > 0 ? "" : "not "}called fixed`, async () => {
    await using machine = await createRepository(SOURCE_CHECK);
    await machine.startTask();
    machine.write({ "a.js": "bad\n" });
    await machine.runJson(VALIDATE);
    machine.runShell(script);
    assert.deepEqual((await machine.runJson(DONE)).evidence.fixed, expected);
  });
}

Deno.test("a failing test is called fixed if it passes, and not if it is skipped", async () => {
  const buildTests = (call) => `import test from "node:test";\ntest("a", () => {});\n${call};\n`;
  await using machine = await createRepository({ "a.test.mjs": buildTests("") }, { checks: { test: "node --test" } });
  await machine.startTask();
  const getFixedCommands = async (call) => {
    machine.write({ "a.test.mjs": buildTests(call) });
    await machine.runJson(VALIDATE);
    return (await machine.runJson("run show --task 1")).evidence.fixed;
  };
  assert.deepEqual(await getFixedCommands('test("b", () => { throw 1; })'), []);
  assert.deepEqual(await getFixedCommands('test.skip("b", () => { throw 1; })'), []);
  assert.deepEqual(await getFixedCommands('test("b", () => {})'), ["node --test"]);
});

Deno.test("an untracked test is not deleted by moving the run to a worktree", async () => {
  await using machine = await createRepository(SOURCE_CHECK);
  machine.write({ "a.test.js": "check();\n" });
  await machine.startTask();
  machine.runShell("git worktree add -q ../tree; echo very good > ../tree/a.js");
  machine.dir = `${machine.root}/tree`;
  const result = await machine.runJson(DONE);
  assert.deepEqual([getChangedPaths(result), result.evidence.deleted_tests], [["a.js"], []]);
});

for (
  const merge of [
    "git merge -q --no-edit blocker",
    "git rebase -q blocker",
    "git merge -q --squash blocker; git commit -qm Own",
    "git cherry-pick blocker",
  ]
) {
  Deno.test(`a blocker's files and commits are not the run's own after ${merge}`, async () => {
    await using machine = await createRepository(SOURCE_CHECK);
    await machine.startTask();
    machine.runShell(
      "git checkout -qb blocker; echo 1 > blocker.js; echo 1 > both.js; git add -A; git commit -qm Blocker",
    );
    await machine.runJson(DONE);
    machine.runShell("git checkout -q main");
    await machine.startTask("--blocked-by 1");
    machine.runShell(`echo 1 > own.js; git add -A; git commit -qm Own; ${merge}; echo 2 >> both.js`);
    const result = await machine.runJson(buildDoneCommand(2));
    assert.deepEqual(getChangedPaths(result), ["both.js", "own.js"]);
    const subjects = new Set(result.evidence.commits.map(({ subject }) => subject));
    subjects.delete("Merge branch 'blocker'");
    assert.deepEqual([...subjects], ["Own"]);
  });
}

Deno.test("a test that a pull brought in and the run then deleted is reported", async () => {
  await using machine = await createRepository(SOURCE_CHECK);
  await machine.startTask();
  machine.runShell(`git clone -q . ../upstream; git remote add origin ../upstream
    (cd ../upstream; echo 'check();' > a.test.js; echo 1 > b.js; git add -A; git commit -qm Upstream)
    git pull -q origin main; rm a.test.js`);
  const result = await machine.runJson(DONE);
  assert.deepEqual([getChangedPaths(result), result.evidence.deleted_tests, result.evidence.commits], [["a.test.js"], [
    "a.test.js",
  ], []]);
});

Deno.test("more tests on another branch are not a drop in the test count, nor deleted tests", async () => {
  await using machine = await createRepository({ "tests/a": "a\n", "check.sh": COUNTING_CHECK });
  machine.runShell("git checkout -qb other; echo b > tests/b; git add -A; git commit -qm More");
  for (const task of [1, 2]) {
    await machine.startTask();
    await machine.runJson(`run validate --task ${task}`);
  }
  machine.runShell("git checkout -q main");
  for (const task of [2, await machine.startTask()]) {
    const { evidence } = await machine.runJson(buildDoneCommand(task));
    assert.deepEqual([evidence.test_count_drops, evidence.deleted_tests], [[], []]);
  }
});

Deno.test("a check that stops early has no drop in the test count", async () => {
  await using machine = await createRepository({ "tests/a": "", "tests/b": "", "check.sh": COUNTING_CHECK });
  await machine.startTask();
  await machine.runJson(VALIDATE);
  machine.write({ "check.sh": "echo '1 passed in 0.01s'; exec sleep 60\n" });
  await machine.runJson(`${VALIDATE} --timeout 200ms`);
  assert.deepEqual((await machine.runJson("run show --task 1")).evidence.test_count_drops, []);
});

for (const [path, message] of [["node_modules/a/index.js", "failed"], ["../site-packages/a.py", "No module named a"]]) {
  Deno.test(`a check that passes once ${path} is installed is not flaky`, async () => {
    const check = `test -f ${path} || { echo ${message}; exit 1; }\n`;
    await using machine = await createRepository({ ".gitignore": "node_modules/\n", "check.sh": check });
    await machine.startTask();
    await machine.runJson(VALIDATE);
    machine.write({ [path]: "" });
    assert.deepEqual((await machine.runJson(DONE)).evidence.flaky, []);
    assert.deepEqual((await machine.runJson(buildDoneCommand(await machine.startTask()))).evidence.flaky, []);
  });
}

Deno.test("editing a check's argument or a dependency, and adding or renaming tests, gives no warning", async () => {
  const buildTest = (name) => `test("${name}", () => {\n  assert(${name}());\n});\n`;
  await using machine = await createRepository({
    "lib/route.js": "route\n",
    "package.json": '{"scripts":{"lint":"eslint scripts/a.js"}}',
    "scripts/a.js": "",
    "a.test.js": `import { a } from "./a.js";\n${buildTest("a")}`,
    "b.test.js": `import { b } from "./b.js";\n${buildTest("b")}`,
  }, { checks: { lint: "grep -q route lib/route.js" } });
  await machine.startTask();
  machine.runShell("rm b.test.js");
  machine.write({
    "lib/route.js": "new route\n",
    "package.json": '{"scripts":{"lint":"eslint scripts/a.js"},"dependencies":{"a":"1"}}',
    "scripts/a.js": "edited\n",
    "a.test.js": `import { a, c } from "./a.js";\n${buildTest("a")}${buildTest("c")}`,
    "test/b.test.js": `import { b } from "../b.js";\n${buildTest("b")}`,
  });
  const getWarnings = async () => {
    const { evidence } = await machine.runJson("run show --task 1");
    return [evidence.changed_check_scripts, evidence.changed_tests, evidence.deleted_tests];
  };
  assert.deepEqual(await getWarnings(), [[], [], []]);
  machine.runShell("mv test/b.test.js b.txt");
  machine.write({
    "package.json": '{"scripts":{"lint":"true"}}',
    "a.test.js": buildTest("a").replace("{\n", "{\n  return;\n"),
  });
  assert.deepEqual(await getWarnings(), [["package.json"], ["a.test.js"], ["b.test.js"]]);
});

Deno.test("a handoff marks a failure from before the last edit as stale", async () => {
  await using machine = await createRepository({ ...SOURCE_CHECK, "a.js": "bad\n" });
  await machine.startTask();
  await machine.runJson(VALIDATE);
  const { id } = await machine.getTask(1);
  const isStale = async () => (await buildHandoffSummary(machine.createContext(), id)).attempts[0].results[0].stale;
  assert.equal(await isStale(), false);
  machine.write({ "a.js": "good\n" });
  await machine.runJson("task handoff 1 --note Yours --release");
  assert.equal(await isStale(), true);
});
