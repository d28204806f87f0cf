import assert from "node:assert/strict";
import { createBlockingScript } from "../support/fixtures.ts";
import { Agent } from "../support/mcp.ts";
import { Sandbox, waitUntil } from "../support/sandbox.ts";

const DONE = "task done 1 --note Done";
const formatTests = (...lines) =>
  `const { test } = require("node:test"), assert = require("node:assert"), { sum } = require("./sum.js");\n${
    lines.join("\n")
  }\n`;
const ADDS = 'test("adds", () => assert.equal(sum(1, 2), 3));';
const NEGATIVE = 'test("adds negatives", () => assert.equal(sum(-1, -2), -3));';
const VACUOUS = 'test("adds zeros", () => assert.equal(sum(0, 0), 0));';
const FILES = { "sum.js": "exports.sum = (a, b) => Math.abs(a + b);\n", "sum.test.js": formatTests(ADDS) };
const FIX = { "sum.js": "exports.sum = (a, b) => a + b;\n" };

async function createSandboxWithCheck(command, files = FILES) {
  const sandbox = await Sandbox.createProject(files);
  await sandbox.runJson(`check add test --shell -- '${command}'`);
  await sandbox.runJson("task start --title Negatives");
  return sandbox;
}

/** Starts a task whose check logs the content of state.txt, and runs `onOldSource` unless that is "new". */
async function createSandboxWithLoggingCheck(buildOnOldSource = () => "true") {
  const sandbox = await Sandbox.createProject({ "state.txt": "old\n" });
  const log = `${sandbox.root}/runs.log`;
  const blockingScript = createBlockingScript(sandbox);
  const script = `cat state.txt >> ${log}; if ! grep -q new state.txt; then ${buildOnOldSource(blockingScript)}; fi`;
  await sandbox.runJson(`check add test --shell -- '${script}; test -s state.txt'`);
  await sandbox.runJson("task start --title State");
  sandbox.write({ "state.txt": "new\n" });
  return Object.assign(sandbox, { blockingScript, readRuns: () => Deno.readTextFileSync(log).trim().split("\n") });
}

Deno.test("task done rejects no change, a weakened test and a useless test, then shows the real one as verified", async () => {
  await using sandbox = await createSandboxWithCheck("node --test");
  await sandbox.expectError(DONE, "no_changes");
  sandbox.write({ ...FIX, "sum.test.js": formatTests(ADDS.replace("test", "test.skip"), VACUOUS) });
  assert.match((await sandbox.expectError(DONE, "tests_weakened")).message, /- adds \(skipped, sum\.test\.js\)/);
  sandbox.write({ "sum.test.js": formatTests(ADDS, VACUOUS) });
  const { message, details } = await sandbox.expectError(DONE, "tests_ineffective");
  assert.match(message, /"adds zeros" would not notice/);
  assert.deepEqual(details.tests, ["adds zeros"]);

  sandbox.write({ "sum.test.js": formatTests(ADDS.replace("1, 2", "2, 1"), NEGATIVE) });
  const { evidence } = await sandbox.runJson(DONE);
  assert.deepEqual([evidence.verification.status, evidence.verification.tests], ["fail_to_pass", ["adds negatives"]]);
  assert.deepEqual([evidence.level, evidence.justification], ["required", null]);
  assert.equal(sandbox.git(["status", "--porcelain"]), "M sum.js\n M sum.test.js");
  const { tests } = await sandbox.runJson("run tests --task 1");
  assert.deepEqual(tests.map(({ status, base_status }) => [status, base_status]), [["passed", "passed"], [
    "passed",
    "failed",
  ]]);
  assert.match(await sandbox.runText("task show 1"), /verified by "adds negatives"[^]*sum\(1, 2\).* → .*sum\(2, 1\)/);
  assert.match(await sandbox.runText("task list --state done"), /verified · required/);

  await using other = await Sandbox.createProject();
  await sandbox.runJson(`export --output ${sandbox.root}/bundle.json`);
  await other.runJson(`import ${sandbox.root}/bundle.json`);
  assert.deepEqual((await other.runJson("task show 1")).evidence.verification, evidence.verification);
});

Deno.test("strict rejects an untested change, and a justification lifts that without another baseline run", async () => {
  await using sandbox = await createSandboxWithLoggingCheck();
  await sandbox.runJson("project config verification strict");
  await sandbox.expectError(DONE, "tests_missing");
  await sandbox.expectError(DONE, "tests_missing");
  const { evidence } = await sandbox.runJson(`${DONE} --justification Refactoring`);
  assert.deepEqual(evidence.justification, { text: "Refactoring", lifted: ["tests_missing"] });
  assert.deepEqual([evidence.verification.status, sandbox.readRuns()], ["untested", ["new", "old"]]);
  assert.doesNotMatch(
    await sandbox.runText("task show 1") + await sandbox.runText("task list --state done"),
    /verified/,
  );

  // The last pass shows that the check passes on the next task's base.
  await sandbox.runJson("task start --title Next");
  sandbox.write({ "state.txt": "newer\n" });
  await sandbox.expectError("task done 2 --note Done", "tests_missing");
  assert.deepEqual(sandbox.readRuns(), ["new", "old", "newer"]);
});

Deno.test("with verification off, no baseline runs and the status is inconclusive", async () => {
  await using sandbox = await createSandboxWithLoggingCheck(() => "exit 1");
  await sandbox.runJson("project config verification off");
  assert.equal((await sandbox.runJson(DONE)).evidence.verification.status, "inconclusive");
  assert.deepEqual(sandbox.readRuns(), ["new"]);
});

Deno.test("over MCP a slow baseline run is joined by the next call, and completes no task in the background", async () => {
  await using sandbox = await createSandboxWithLoggingCheck(({ command }) => command);
  await sandbox.runJson("task handoff 1 --note Yours --release");
  await using agent = await Agent.connect(sandbox, "", { env: { ISTOK_MCP_PATIENCE: "100ms" } });
  const callDone = async () => (await agent.call("task_done", { task_id: 1, note: "Done" })).text;
  await waitUntil(async () => /Still working.*without the source change/.test(await callDone()));
  await sandbox.blockingScript.waitUntilStarted();
  assert.equal((await sandbox.runJson("task show 1")).task.state, "in_progress");
  sandbox.blockingScript.unblock();
  assert.match(await waitUntil(async () => /^Done[^]*/.exec(await callDone())?.[0]), /Verification: untested/);
  assert.deepEqual(sandbox.readRuns(), ["new", "old"]);
});

Deno.test("SIGINT during the baseline run leaves the task open", async () => {
  await using sandbox = await createSandboxWithLoggingCheck(({ command }) => command);
  const child = sandbox.spawn(DONE);
  await sandbox.blockingScript.waitUntilStarted();
  child.kill("SIGINT");
  assert.equal((await child.output()).code, 130);
  sandbox.blockingScript.unblock();
  assert.equal((await sandbox.runJson(DONE)).evidence.verification.status, "untested");
});

Deno.test("ci --base gives an unregistered branch the verdict of task done, with one JUnit case for each test", async () => {
  await using sandbox = Sandbox.createRepository(FILES);
  sandbox.git(["checkout", "-q", "-b", "fix"]);
  const runCi = (code) =>
    sandbox.runJson(`ci --base main --summary ../summary.md --junit ../junit.xml -- node --test`, {
      code,
      env: { ISTOK_DATABASE: undefined },
    });
  const readReport = (name) => Deno.readTextFileSync(`${sandbox.root}/${name}`);
  sandbox.write({ ...FIX, "sum.test.js": formatTests(ADDS, VACUOUS) });
  sandbox.commit("Fix");
  const { passed, rejection, evidence } = await runCi(1);
  assert.deepEqual([passed, rejection.code, evidence.verification.status], [
    false,
    "tests_ineffective",
    "pass_to_pass",
  ]);
  assert.match(readReport("summary.md"), /rejected \(tests_ineffective\)[^]*- `adds zeros`/);
  assert.match(readReport("junit.xml"), /name="verification"[^>]*>\s*<failure [^>]*type="tests_ineffective"/);

  sandbox.write({ "sum.test.js": formatTests(ADDS, NEGATIVE) });
  assert.deepEqual((await runCi(0)).evidence.changed_files.map(({ path }) => path), ["sum.js", "sum.test.js"]);
  assert.match(readReport("summary.md"), /Verification: verified[^]*- `adds negatives`/);
  const caseNames = [...readReport("junit.xml").matchAll(/<testcase name="(.*?)"/g)].map(([, name]) => name);
  assert.deepEqual(caseNames, ["node --test", "verification", "adds", "adds negatives"]);
  assert.deepEqual([...Deno.readDirSync(sandbox.home)].filter(({ name }) => name !== ".cache"), []);
  await sandbox.expectError("ci --base missing -- node --test", "invalid_argument");
});
