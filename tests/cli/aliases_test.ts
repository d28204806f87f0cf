import assert from "node:assert/strict";
import { createSandboxWithRun, getTaskNumbers, SHOP_FILES } from "../support/fixtures.ts";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("variable assignments before a command's program set its environment", async () => {
  await using sandbox = await Sandbox.createProject({ "test.sh": '[ "$MODE" = strict ]\n' });
  assert.equal(
    (await sandbox.runJson("check add test -- MODE=strict sh test.sh")).check.command,
    "MODE=strict sh test.sh",
  );
  const { hint } = await sandbox.expectError(
    ["check", "add", "lint", "--", "MODE=strict sh test.sh"],
    "invalid_argument",
  );
  assert.match(hint, /--shell/);
  await sandbox.runJson("task start --title Reprice");
  assert.equal((await sandbox.runJson("task done 1 --note Done --justification Unchanged")).evidence.level, "required");
});

Deno.test("common alternative syntax is accepted, or the error gives the correct syntax", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  assert.match((await sandbox.expectError("task create Reprice", "invalid_argument")).message, /--title before it/);
  assert.match(
    (await sandbox.expectError("run abandon 1", "invalid_argument")).message,
    /--\S+ and --\S+ are required/,
  );
  for (const title of ["One", "Two", "Three --depends-on 1,2"]) await sandbox.runJson(`task create --title ${title}`);
  assert.deepEqual(getTaskNumbers((await sandbox.runJson("task show 3")).blockers), [1, 2]);
  assert.deepEqual(getTaskNumbers((await sandbox.runJson("status")).ready), [1, 2]);
});

Deno.test("a claim rejected because of an exited agent's run has a hint that releases the task", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  const agent = await Agent.connect(sandbox);
  await agent.callText("task_start", { title: "Reprice" });
  await agent.close();
  const { hint } = await sandbox.expectError("task start 1", "active_run_exists");
  await sandbox.runJson(hint.match(/has exited.*`istok (.*)`/)[1]);
  await sandbox.runJson("task start 1");
});

Deno.test("an agent can give variables as an object, and follow a log", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await using agent = await Agent.connect(sandbox);
  await agent.callText("task_start", { title: "Reprice" });
  await agent.callText("run_exec", { task_id: 1, argv: ["printenv", "MODE"], env: { MODE: "strict" } });
  for (const tool of ["run_log", "run_wait"]) {
    assert.match(await agent.callText(tool, { task_id: 1, follow: true }), /^ *strict$/m);
  }
});

Deno.test("resume labels a dismissed failure as dismissed, and does not suggest task done for a blocked task", async () => {
  await using sandbox = await createSandboxWithRun();
  const { validations: [{ id }] } =
    JSON.parse((await sandbox.run("run validate --task 1 --json -- ls nothing")).stdout).result;
  await sandbox.runJson(`run validation dismiss ${id} --reason Mistyped`);
  await sandbox.runJson("task block 1 --reason Undecided");
  const { stdout, stderr } = await sandbox.run("resume");
  assert.match(stdout, /dismissed: ls nothing \(Mistyped\)/);
  assert.doesNotMatch(stdout + stderr, /task done/);
});
