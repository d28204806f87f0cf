import assert from "node:assert/strict";
import { FORMAT_VERSION } from "../../src/store/format.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertDatabaseIntegrity, queryColumn, withConnection } from "./support.ts";

function spawnMigration(sandbox, ...args) {
  const script = `${import.meta.dirname}/future_migration.ts`;
  const options = { args: ["run", "-A", script, sandbox.database, ...args], stdin: "piped", stdout: "piped" };
  return new Deno.Command(Deno.execPath(), options).spawn();
}

async function runMigration(sandbox) {
  const child = spawnMigration(sandbox);
  await child.stdin.close();
  assert.ok((await child.output()).success);
}

async function createProjectWithTask() {
  const sandbox = await Sandbox.createProject();
  await sandbox.runJson("task create --title kept");
  return sandbox;
}

function readDirectoryContents(directory) {
  return Object.fromEntries(
    [...Deno.readDirSync(directory)].map(({ name }) => [name, Deno.readFileSync(`${directory}/${name}`)]),
  );
}

Deno.test("the format's version is the number of migrations", () => {
  assert.equal(FORMAT_VERSION, MIGRATIONS.length);
});

Deno.test("a migration that is killed midway leaves the old data, and the retry works after a backup", async () => {
  await using sandbox = await createProjectWithTask();
  const child = spawnMigration(sandbox, "stall");
  const lines = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  assert.match((await lines.read()).value, /midway/);
  assert.ok(Deno.statSync(`${sandbox.database}-wal`).size > 0);
  child.kill("SIGKILL");
  await Promise.all([child.status, lines.cancel(), child.stdin.abort()]);
  assert.equal((await sandbox.runJson("task show 1")).task.title, "kept");
  await sandbox.runJson("task create --title later");

  await runMigration(sandbox);
  assert.deepEqual(queryColumn(sandbox.database, "SELECT title FROM tasks WHERE estimate IS NULL"), ["KEPT", "LATER"]);
  assertDatabaseIntegrity(sandbox.database);
  const { tasks } = await sandbox.runJson(`task list --database ${sandbox.database}.format-${FORMAT_VERSION}.backup`);
  assert.deepEqual(tasks.map(({ title }) => title), ["kept", "later"]);
});

Deno.test("a database with a newer format is rejected unmodified, also by a running server", async () => {
  await using sandbox = await createProjectWithTask();
  const readDatabaseFiles = () => ["", "-wal"].map((suffix) => Deno.readFileSync(sandbox.database + suffix));
  {
    await using agent = await Agent.connect(sandbox, "--json");
    await agent.callJson("task_list");
    await runMigration(sandbox);
    const before = readDatabaseFiles();
    assert.match(await agent.expectError("task_list", {}, "incompatible_database"), /Upgrade Istok/);
    await agent.expectError("task_create", { title: "lost" }, "incompatible_database");
    await sandbox.expectError("task create --title lost", "incompatible_database");
    assert.deepEqual(readDatabaseFiles(), before);
  }
  const before = Deno.readFileSync(sandbox.database);
  for (const command of ["init", "task list", "gc", `backup ${sandbox.root}/copy.db`, "ui --no-open --port 0"]) {
    await sandbox.expectError(command, "incompatible_database");
  }
  assert.deepEqual(Deno.readFileSync(sandbox.database), before);
  assert.deepEqual(queryColumn(sandbox.database, "SELECT title FROM tasks"), ["KEPT"]);
});

Deno.test("another program's database, random bytes and a truncated file are rejected unmodified", async () => {
  await using sandbox = Sandbox.createRepository();
  const directory = `${sandbox.root}/others`;
  sandbox.write({ "garbage.db": crypto.getRandomValues(new Uint8Array(9000)), "short.db": "x" }, directory);
  withConnection(`${directory}/live.db`, (other) => {
    other.exec("PRAGMA journal_mode = WAL; CREATE TABLE tasks (title); INSERT INTO tasks VALUES ('theirs')");
    // Simulates a crash: opening this copy with SQLite would replay its write-ahead log.
    for (const suffix of ["", "-wal"]) {
      Deno.copyFileSync(`${directory}/live.db${suffix}`, `${directory}/crashed.db${suffix}`);
    }
  });
  const before = readDirectoryContents(directory);
  for (const name of ["garbage.db", "short.db", "live.db", "crashed.db"]) {
    await sandbox.expectError(`init --database ${directory}/${name}`, "incompatible_database");
  }
  await using agent = await Agent.connect(sandbox, `--database ${directory}/crashed.db`);
  await agent.expectError("project_init", {}, "incompatible_database");
  assert.deepEqual(readDirectoryContents(directory), before);
});

Deno.test("a database path that is not a regular file is a usage error", async () => {
  await using sandbox = Sandbox.createRepository();
  new Deno.Command("mkfifo", { args: [`${sandbox.root}/pipe`] }).outputSync();
  Deno.symlinkSync("loop", `${sandbox.root}/loop`);
  for (const path of [".", "new/", "README.md/istok.db", "../pipe", "../loop", "x".repeat(300)]) {
    assert.equal((await sandbox.expectError(`init --database ${path}`, "invalid_argument")).exitCode, 2);
  }
  assert.equal(sandbox.git(["status", "--porcelain"]), "");
});

Deno.test("a server does not modify a file that overwrote its database, even on exit", async () => {
  await using sandbox = await createProjectWithTask();
  const randomBytes = crypto.getRandomValues(new Uint8Array(9000));
  {
    await using agent = await Agent.connect(sandbox, "--json");
    await agent.callJson("task_create", { title: "in the log" });
    Deno.writeFileSync(sandbox.database, randomBytes);
    await agent.expectError("task_create", { title: "lost" }, "incompatible_database");
  }
  assert.deepEqual(Deno.readFileSync(sandbox.database), randomBytes);
});

Deno.test("a backup that is restored under a running server is not mixed with the former database", async () => {
  for (const restore of [Deno.copyFileSync, Deno.renameSync]) {
    await using sandbox = await createProjectWithTask();
    await sandbox.runJson(`backup ${sandbox.root}/backup.db`);
    const backup = Deno.readFileSync(`${sandbox.root}/backup.db`);
    {
      await using agent = await Agent.connect(sandbox, "--json");
      await agent.callJson("task_create", { title: "in the log" });
      restore(`${sandbox.root}/backup.db`, sandbox.database);
      await agent.expectError("task_create", { title: "lost" }, "incompatible_database");
    }
    assert.match((await sandbox.expectError("task list", "incompatible_database")).hint, /-wal/);
    assert.deepEqual(Deno.readFileSync(sandbox.database), backup);
    for (const suffix of ["-wal", "-shm"]) Deno.removeSync(sandbox.database + suffix);
    assert.equal((await sandbox.runJson("task list")).total, 1);
  }
});

Deno.test("a server whose data directory was deleted writes to the new one", async () => {
  await using sandbox = await createProjectWithTask();
  await using agent = await Agent.connect(sandbox, "--json");
  await agent.callJson("task_create", { title: "deleted" });
  Deno.removeSync(`${sandbox.home}/data`, { recursive: true });
  await sandbox.runJson("init");
  await agent.callJson("task_create", { title: "new", dir: sandbox.repo });
  assert.deepEqual(queryColumn(sandbox.database, "SELECT title FROM tasks"), ["new"]);
});
