import assert from "node:assert/strict";
import { createBlockingScript, createSandboxWithRun } from "../support/fixtures.ts";
import { Agent } from "../support/mcp.ts";
import { asActor } from "../support/sandbox.ts";
import { assertSizeBelow, createShopSandbox, PASSING_EDIT } from "./support.ts";

const OWNER = asActor("owner");

Deno.test("task done delivers another actor's comment, criteria and rule once, after the checks pass", async () => {
  await using sandbox = await createSandboxWithRun();
  await sandbox.runJson("check add test -- sh test.sh");
  await sandbox.runJson('task comment 1 --body "Stop: wrong branch"', OWNER);
  const { revision } = (await sandbox.runJson("task show 1")).task;
  await sandbox.runJson(`task update 1 --acceptance-criteria "Keep the cents" --expected-revision ${revision}`, OWNER);
  await sandbox.runJson('context add "Never use floats" --kind instruction', OWNER);
  sandbox.write({ "price.txt": "9\n" });
  await sandbox.expectError("task done 1 --note Done", "evidence_failed");
  sandbox.write({ "price.txt": "10\n", "notes.md": "Notes\n" });
  const { message, details } = await sandbox.expectError("task done 1 --note Done", "task_changed");
  assert.match(message, /owner commented:\n {2}Stop: wrong branch[^]*Keep the cents[^]*Never use floats/);
  assert.deepEqual(details.updates.map(({ kind }) => kind), ["comment", "acceptance_criteria", "rule"]);
  assert.equal((await sandbox.runJson("task done 1 --note Done")).task.state, "done");
});

Deno.test("the holder's own writes, and another actor's change of priority, do not reject task done", async () => {
  await using sandbox = await createSandboxWithRun();
  await sandbox.runJson("check add test -- sh test.sh");
  await sandbox.runJson("task comment 1 --body Mine");
  const { revision } = (await sandbox.runJson("task show 1")).task;
  await sandbox.runJson(`task update 1 --description Mine --expected-revision ${revision}`);
  await sandbox.runJson("context add Mine --kind instruction");
  await sandbox.runJson("task update 1 --priority 0", OWNER);
  sandbox.write({ "notes.md": "Notes\n" });
  assert.equal((await sandbox.runJson("task done 1 --note Done")).task.state, "done");
});

Deno.test("neither an override nor a justification lifts a comment that arrives while the checks run", async () => {
  await using sandbox = await createSandboxWithRun();
  const script = createBlockingScript(sandbox);
  await sandbox.runJson(`check add slow -- ${script.command}`);
  const rejection = sandbox.expectError("task done 1 --note Done --justification Nothing", "task_changed");
  await script.waitUntilStarted();
  await sandbox.runJson("task comment 1 --body Stop", OWNER);
  script.unblock();
  await rejection;
  await sandbox.runJson("task comment 1 --body Again", OWNER);
  await sandbox.expectError("task done 1 --note Done --allow-unvalidated --override-reason Prose", "task_changed");
});

Deno.test("an MCP response about a run starts with what others changed, once, also when it is an error", async () => {
  await using sandbox = await createShopSandbox();
  await using agent = await Agent.connect(sandbox);
  await agent.callText("task_start", { title: "Fix the total" });
  await agent.callText("task_start", { title: "Another task" });
  await sandbox.runJson('task comment 1 --body "Stop, use --dry-run"');
  assert.doesNotMatch(await agent.callText("task_progress", { task_id: "2", body: "Reading" }), /Stop/);
  const progress = { task_id: "1", body: "Reading" };
  assert.match(
    await agent.callText("task_progress", progress),
    /^Task 1 changed.*\n- tester commented:\n {2}Stop, use --dry-run\n/,
  );
  assert.doesNotMatch(await agent.callText("task_progress", progress), /Stop/);

  await sandbox.runJson(["task", "comment", "1", "--body", "Long. ".repeat(5000)]);
  const failure = await agent.call("task_done", { task_id: "1", note: "Done" });
  assert.ok(failure.isError);
  assert.match(assertSizeBelow(failure.text), /^Task 1 changed[^]*task_show[^]*error \(evidence_failed\)/);
  sandbox.write(PASSING_EDIT);
  assert.match(await agent.callText("task_done", { task_id: "1", note: "Done" }), /^Done/);
});

Deno.test("a JSON response about a run has the updates as data", async () => {
  await using sandbox = await createShopSandbox();
  await using agent = await Agent.connect(sandbox, "--json");
  await agent.callJson("task_start", { title: "Fix the total" });
  await sandbox.runJson('context add "Never use floats" --kind instruction');
  const { result } = await agent.call("task_progress", { task_id: "1", body: "Reading" });
  assert.deepEqual(result.task_updates, [{ kind: "rule", actor_name: "tester", text: "Never use floats" }]);
});
