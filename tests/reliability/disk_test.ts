import assert from "node:assert/strict";
import { dirname } from "node:path";
import { listFiles } from "../../tasks/support/files.ts";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertDatabaseIntegrity, queryColumn, withConnection, withFullDisk, withoutPrivileges } from "./support.ts";

const FILES = { "cart.ts": "export function addToCart() {}\n" };

/** Creates a project whose task 1 has an expired lease that is not yet marked stale. */
async function createProjectWithExpiredLease() {
  const sandbox = await Sandbox.createProject(FILES);
  await sandbox.runJson("task start --title kept");
  withConnection(
    sandbox.database,
    (connection) => connection.exec("UPDATE runs SET expires_at = '2020-01-01T00:00:00.000Z'"),
  );
  return sandbox;
}

/** Creates a task and kills the server, so that the task exists only in the write-ahead log. */
async function crashAfterWriting(sandbox) {
  await using agent = await Agent.connect(sandbox, "--json");
  await agent.callJson("task_create", { title: "in the log" });
  agent.child.kill("SIGKILL");
}

function setWritable(sandbox, isWritable) {
  const args = ["-R", isWritable ? "u+w" : "a-w", dirname(sandbox.database)];
  assert.ok(new Deno.Command("chmod", { args }).outputSync().success);
}

async function assertReadsOnly(sandbox, titles, cause) {
  assert.deepEqual((await sandbox.runJson("task list")).tasks.map(({ title }) => title).sort(), titles);
  assert.equal((await sandbox.runJson("task show 1")).runs.length, 1);
  assert.match((await sandbox.expectError("task create --title lost", "storage_failed")).message, cause);
}

Deno.test("on a full disk reads succeed, and writes fail with the cause and lose no data", async () => {
  await using sandbox = await createProjectWithExpiredLease();
  await assertReadsOnly(withFullDisk(sandbox), ["kept"], /disk is full/);
  assert.ok((await withFullDisk(sandbox).runJson("gc")).bytes > 0);
  await crashAfterWriting(sandbox);
  await assertReadsOnly(withFullDisk(sandbox), ["in the log", "kept"], /disk is full/);
  assert.equal((await sandbox.runJson("task list")).total, 2);
  assertDatabaseIntegrity(sandbox.database);
});

Deno.test("a write that fills the disk is rolled back, and the server keeps running", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const nearlyFull = withFullDisk(sandbox, 512 * 1024);
  {
    await using agent = await Agent.connect(nearlyFull, "--json");
    const large = { title: "lost", description: "word ".repeat(200_000) };
    assert.match(await agent.expectError("task_create", large, "storage_failed"), /disk is full/);
    await agent.callJson("task_create", { title: "small" });
  }
  await withFullDisk(sandbox, 64 * 1024).expectError(`backup ${sandbox.root}/backups/copy.db`, "storage_failed");
  assert.deepEqual(listFiles(`${sandbox.root}/backups`), []);
  assert.deepEqual(queryColumn(sandbox.database, "SELECT number || title FROM tasks"), ["1small"]);
  assertDatabaseIntegrity(sandbox.database);
});

Deno.test("in a read-only data directory reads succeed, and writes succeed once it is writable", async () => {
  await using sandbox = await createProjectWithExpiredLease();
  const user = withoutPrivileges(sandbox);
  try {
    setWritable(sandbox, false);
    await assertReadsOnly(user, ["kept"], /read-only/);
    assert.match((await user.expectError("search addToCart", "index_failed")).message, /read-only/);
    await user.runJson(`backup ${sandbox.root}/rescued.db`);
    assert.deepEqual(queryColumn(`${sandbox.root}/rescued.db`, "SELECT title FROM tasks"), ["kept"]);
    {
      await using agent = await Agent.connect(user, "--json");
      assert.equal((await agent.callJson("task_list")).total, 1);
      await agent.expectError("task_create", { title: "lost" }, "storage_failed");
      setWritable(sandbox, true);
      await agent.callJson("task_comment", { task_id: 1, body: "Writable again" });
    }
    await crashAfterWriting(sandbox);
    setWritable(sandbox, false);
    await assertReadsOnly(user, ["in the log", "kept"], /read-only/);
  } finally {
    setWritable(sandbox, true);
  }
  assertDatabaseIntegrity(sandbox.database);
});

Deno.test("a corrupt index and scan cache are rebuilt, also while a server is running", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const corruptIndex = () => {
    const dataDirectory = dirname(sandbox.database);
    const files = listFiles(dataDirectory).filter((path) => /^(indexes|scans)\//.test(path));
    assert.ok(files.some((path) => path.endsWith(".db")));
    for (const path of files) {
      Deno.writeFileSync(`${dataDirectory}/${path}`, crypto.getRandomValues(new Uint8Array(9000)));
    }
  };
  corruptIndex();
  assert.equal((await sandbox.runJson("search addToCart")).results[0].path, "cart.ts");
  await using agent = await Agent.connect(sandbox, "--json");
  await agent.callJson("search", { query: "addToCart" });
  corruptIndex();
  assert.equal((await agent.callJson("search", { query: "addToCart" })).results[0].path, "cart.ts");
});

Deno.test("a corrupt database is reported with a recovery hint", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const corruptBytes = Deno.readFileSync(sandbox.database).fill(0xa5, 4096);
  Deno.writeFileSync(sandbox.database, corruptBytes);
  const { message, hint } = await sandbox.expectError("task create --title lost", "storage_failed");
  assert.match(`${message} ${hint}`, /damaged.*istok backup/);
  assert.deepEqual(Deno.readFileSync(sandbox.database), corruptBytes);
});
