import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { createBlockingScript, createSandboxWithRun } from "../support/fixtures.ts";
import { asActor, Sandbox, waitUntil } from "../support/sandbox.ts";

const YEAR_MS = 365 * 24 * 3600_000;

Deno.test("a check supervised in another PID namespace is running until its supervisor exits", async () => {
  await using sandbox = await createSandboxWithRun();
  const blockingScript = createBlockingScript(sandbox);
  const supervisor = sandbox.spawn(`run validate --task 1 -- ${blockingScript.command}`);
  await blockingScript.waitUntilStarted();
  using database = new DatabaseSync(sandbox.database, { timeout: 10_000 });
  database.exec("UPDATE executions SET supervisor = '4194303:boot-1~1'");
  const getStatus = async () => (await sandbox.runJson("run show --task 1")).executions[0].status;
  assert.equal(await getStatus(), "running");
  supervisor.kill("SIGKILL");
  await supervisor.output();
  await waitUntil(async () => await getStatus() === "interrupted");
});

Deno.test("a lease taken with the clock a year ahead expires", async () => {
  await using sandbox = await Sandbox.createProject();
  const clock = sandbox.installClock();
  clock.advance(YEAR_MS);
  await sandbox.runJson("task start --title Early");
  clock.advance(-YEAR_MS);
  const { run } = await sandbox.runJson("task start 1", asActor("other"));
  assert.equal((await sandbox.runJson("run show --task 1")).run.id, run.id);
});

Deno.test("a project in a bare repository outlives the worktree in which it was registered", async () => {
  await using sandbox = Sandbox.createRepository();
  const bare = `${sandbox.root}/shop/.bare`;
  sandbox.git(["clone", "-q", "--bare", ".", bare]);
  const [first, second] = ["first", "second"].map((name) => {
    sandbox.git(["worktree", "add", "-q", `../${name}`], bare);
    return `${sandbox.root}/shop/${name}`;
  });
  await sandbox.runJson("init", { cwd: first });
  await sandbox.runJson("task create --title Shared", { cwd: first });
  sandbox.git(["worktree", "remove", first], second);
  assert.equal((await sandbox.runJson("task start 1", { cwd: second })).run.checkout, second);
});

Deno.test("init names the git-ignored clones, which are not indexed", async () => {
  await using sandbox = Sandbox.createRepository({ ".gitignore": "/services/\n" });
  sandbox.git(["init", "-q", "services/cart"]);
  assert.match((await sandbox.runJson("init")).warnings.join(), /services\/cart/);
});
