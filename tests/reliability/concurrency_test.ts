import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertDatabaseIntegrity, queryColumn, runConcurrently } from "./support.ts";

Deno.test("20 processes that start on a database that does not exist yet create 500 distinct tasks", async () => {
  await using sandbox = Sandbox.createRepository();
  const agents = await runConcurrently(20, () => Agent.connect(sandbox, "--json"));
  try {
    const numbers = await Promise.all(agents.map(async (agent, writer) => {
      await agent.callJson("project_init");
      return runConcurrently(
        25,
        async (iteration) => (await agent.callJson("task_create", { title: `${writer}-${iteration}` })).task.number,
      );
    }));
    assert.deepEqual(numbers.flat().sort((a, b) => a - b), await runConcurrently(500, (index) => index + 1));
  } finally {
    await Promise.all(agents.map((agent) => agent.close()));
  }
  assert.equal((await sandbox.runJson("project list")).projects.length, 1);
  assert.deepEqual(queryColumn(sandbox.database, "SELECT count(DISTINCT title) FROM tasks"), [500]);
  assertDatabaseIntegrity(sandbox.database);
});

Deno.test("backup, gc and an index rebuild lose none of the writes of 8 processes", async () => {
  await using sandbox = await Sandbox.createProject({ "cart.ts": "export function addToCart() {}\n" });
  const acknowledged = [];
  const started = Promise.withResolvers();
  let isMaintenanceDone = false;
  await using stack = new AsyncDisposableStack();
  const agents = await runConcurrently(6, async () => stack.use(await Agent.connect(sandbox, "--json")));
  const writers = (async () => {
    // Each round waits for the two CLI processes, which limits the write rate of the six servers.
    for (let round = 0; !isMaintenanceDone; round++) {
      await runConcurrently(8, async (writer) => {
        const [agent, title] = [agents[writer], `${writer}-${round}`];
        await (agent ? agent.callJson("task_create", { title }) : sandbox.runJson(`task create --title ${title}`));
        if (acknowledged.push(title) === 40) started.resolve();
      });
    }
  })();
  await Promise.race([started.promise, writers]);
  const beforeBackup = [...acknowledged];
  const backup = `${sandbox.root}/backup.db`;
  await Promise.all([sandbox.runJson(`backup ${backup}`), sandbox.runJson("gc"), sandbox.runJson("index rebuild")])
    .finally(() => (isMaintenanceDone = true, writers));

  assert.deepEqual(queryColumn(sandbox.database, "SELECT title FROM tasks").sort(), acknowledged.sort());
  const backupTitles = queryColumn(backup, "SELECT title FROM tasks");
  assert.deepEqual(beforeBackup.filter((title) => !backupTitles.includes(title)), []);
  assert.equal((await sandbox.runJson(`task list --database ${backup}`)).total, backupTitles.length);
  assert.equal((await sandbox.runJson("search addToCart")).results[0].path, "cart.ts");
  [sandbox.database, backup].forEach(assertDatabaseIntegrity);
});
