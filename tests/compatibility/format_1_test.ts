import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Sandbox } from "../support/sandbox.ts";

const FIXTURE = `${import.meta.dirname}/../fixtures/format_1`;
const FIXTURE_HOME = "/home/user";
/** The open run's lease has expired since the fixture was made, which changes these tasks' states and histories. */
const COMMANDS_WITH_EXPIRED_LEASE = ["task show 8", "task show 9"];

function readFixture(name) {
  return JSON.parse(Deno.readTextFileSync(`${FIXTURE}/${name}`));
}

function createRepository() {
  const names = ["README.md", "total.txt", "test.sh"];
  return Sandbox.createRepository(
    Object.fromEntries(names.map((name) => [name, Deno.readTextFileSync(`${FIXTURE}/repository/${name}`)])),
  );
}

async function openReleasedStore() {
  const sandbox = createRepository();
  cpSync(`${FIXTURE}/data`, dirname(sandbox.database), { recursive: true });
  await sandbox.runJson("project rebind shop");
  return sandbox;
}

/** Asserts that `actual` has every value of `expected`. Later builds may add object keys, but not array elements. */
function assertContains(actual, expected, path, ignoredKeys) {
  if (expected === null || typeof expected !== "object") return assert.equal(actual, expected, path);
  assert.ok(actual, `${path} is missing`);
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length, `${path}.length`);
  for (const [key, value] of Object.entries(expected)) {
    if (!ignoredKeys.includes(key)) assertContains(actual[key], value, `${path}.${key}`, ignoredKeys);
  }
}

Deno.test("the format 1 database fixture has rows in every table", async () => {
  await using sandbox = createRepository();
  Deno.copyFileSync(`${FIXTURE}/data/istok.db`, `${sandbox.root}/copy.db`);
  using connection = new DatabaseSync(`${sandbox.root}/copy.db`);
  assert.equal(connection.prepare("PRAGMA user_version").get().user_version, 1);
  const tables = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
  assert.ok(tables.length >= 24);
  for (const { name } of tables) assert.ok(connection.prepare(`SELECT 1 FROM ${name}`).get(), `${name} is empty`);
});

Deno.test("read commands return everything for a format 1 database that the released build returned", async () => {
  await using sandbox = await openReleasedStore();
  for (const [command, expected] of Object.entries(readFixture("results.json"))) {
    const actual = await sandbox.runJson(command);
    // `path` locates a log or an artifact in the data directory, which has moved.
    if (!COMMANDS_WITH_EXPIRED_LEASE.includes(command)) assertContains(actual, expected, command, ["path"]);
    else assert.equal(actual.task.title, expected.task.title);
  }
});

Deno.test("the logs, artifacts, search index and deleted task of a format 1 store are readable", async () => {
  await using sandbox = await openReleasedStore();
  const [{ id: runId }, { id: failedRunId }] = (await sandbox.runJson("run list --task 2")).runs;
  const [failed] = (await sandbox.runJson(`run show ${failedRunId}`)).executions;
  assert.match(await sandbox.runText(`run log ${failedRunId} --execution ${failed.id}`), /FAIL: total is 3/);
  const [artifact] = (await sandbox.runJson(`run artifact list ${runId}`)).artifacts;
  await sandbox.runJson(`run artifact verify ${artifact.id}`);
  assert.deepEqual((await sandbox.runJson("task search proxy")).tasks.map(({ number }) => number), [2]);
  assert.equal((await sandbox.runJson("task restore 6")).task.title, "Duplicate");
});

Deno.test("a task of a format 1 database can be completed with its stored checks and their secret", async () => {
  await using sandbox = await openReleasedStore();
  await sandbox.runJson("task start 3");
  sandbox.write({ "README.md": "# Shop\n\nTotals are rounded once.\n" });
  const { task, validations } = await sandbox.runJson("task done 3 --note Documented");
  assert.equal(task.state, "done");
  assert.deepEqual(validations.map(({ status }) => status), ["passed", "passed"]);
});

Deno.test("a format 1 bundle is imported completely", async () => {
  await using sandbox = createRepository();
  await sandbox.runJson(`import ${FIXTURE}/bundle.json`);
  await sandbox.runJson("project rebind shop");
  const expected = readFixture("bundle.json").projects;
  await sandbox.runJson(`export --output ${sandbox.root}/exported.json`);
  const actual = JSON.parse(Deno.readTextFileSync(`${sandbox.root}/exported.json`)).projects;
  assert.ok(expected[0].tasks.length >= 9);
  assertContains(actual, expected, "projects", []);
});

Deno.test("a format 1 evidence file attaches to a run with the same files", async () => {
  await using sandbox = createRepository();
  sandbox.write({ "README.md": "# Shop\n\nTotals are in cents.\n" });
  await sandbox.runJson("init");
  await sandbox.runJson("task start --title Total");
  await sandbox.runJson(`import ${FIXTURE}/evidence.json`);
  const { validations } = await sandbox.runJson("run show --task 1");
  assert.deepEqual(validations.map(({ source, status }) => [source, status]), [["ci", "passed"]]);
});

for (const commands of [["setup --undo"], ["setup", "setup --undo"]]) {
  Deno.test(`${commands.join(", then ")} restores the agent configs that the released build changed`, async () => {
    await using sandbox = createRepository();
    const files = readFixture("agent_configs.json");
    const getUndoRecordPath = (file) =>
      `.local/state/istok/${createHash("sha256").update(file).digest("hex").slice(0, 32)}.json`;
    const configs = Object.keys(files).filter((path) => !path.startsWith(".local/"));
    for (const path of configs) {
      // An undo record is named after its config's absolute path.
      const undoRecord = files[getUndoRecordPath(`${FIXTURE_HOME}/${path}`)].replaceAll(FIXTURE_HOME, sandbox.home);
      sandbox.write({ [path]: files[path], [getUndoRecordPath(`${sandbox.home}/${path}`)]: undoRecord }, sandbox.home);
    }
    for (const command of commands) await sandbox.runJson(command);
    const original = { ".claude.json": '{"count": 1.50}\n', ".codex/config.toml": '# Mine\nmodel = "x"\n' };
    assert.equal(configs.length, 8);
    for (const path of configs) {
      if (path in original) assert.equal(Deno.readTextFileSync(`${sandbox.home}/${path}`), original[path]);
      else assert.throws(() => Deno.statSync(`${sandbox.home}/${path}`), Deno.errors.NotFound, path);
    }
  });
}
