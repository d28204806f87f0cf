import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertSizeBelow, createShopSandbox, parseToolCalls, PASSING_EDIT } from "./support.ts";

Deno.test("a task with a required check is started and completed in two calls", async () => {
  await using sandbox = await createShopSandbox();
  await using agent = await Agent.connect(sandbox);
  assert.match(await agent.callText("task_start", { title: "The cart's total price is wrong" }), /price\.sh/);
  sandbox.write(PASSING_EDIT);
  assert.match(await agent.callText("task_done", { task_id: 1, note: "Corrected the total" }), /^Done/);
  const { task, runs } = await sandbox.runJson("task show 1");
  assert.deepEqual([task.state, runs[0].evidence_level, runs[0].actor_name], ["done", "required", "test-agent"]);
});

Deno.test("a task is handed off between agents, and every response refers only to listed tools", async () => {
  await using sandbox = await createShopSandbox({ required: false });
  await sandbox.runJson('context add "Prices are in cents" --kind instruction --body "Never use floats."');
  await using first = await Agent.connect(sandbox, "", { name: "first" });
  await using second = await Agent.connect(sandbox, "", { name: "second" });
  const tools = await first.listTools();
  const callAndVerify = async (agent, tool, values, isError = false) => {
    const { text, ...response } = await agent.call(tool, values);
    assert.equal(response.isError, isError, text);
    for (const [name, toolArguments] of parseToolCalls(text)) {
      const { properties } = tools.find((listedTool) => listedTool.name === name)?.inputSchema ?? assert.fail(text);
      for (const key in toolArguments) assert.ok(key in properties, text);
    }
    assert.doesNotMatch(text.replace(/`istok .*?`/g, ""), /\s--[a-z]/);
    return text;
  };

  assert.match(await callAndVerify(first, "resume"), /task_start/);
  assert.match(await callAndVerify(first, "task_start", { title: "The total price is wrong" }), /Never use floats/);
  assert.match(
    await callAndVerify(first, "task_done", { task_id: 1, note: "Looks fine" }, true),
    /evidence_required[^]*run_validate/,
  );
  assert.match(
    await callAndVerify(first, "run_validate", { task_id: 1, argv: ["sh", "test.sh"] }),
    /expected 10, got 9/,
  );
  await callAndVerify(first, "task_progress", { task_id: 1, body: "The fault is in price.sh" });
  assert.match(await callAndVerify(second, "task_start", { task_id: 1 }, true), /active_run_exists.*first/);

  const afterCompaction = assertSizeBelow(await callAndVerify(first, "resume"), 8000);
  for (const expected of ["total price is wrong", "Never use floats", "fault is in price.sh", "expected 10, got 9"]) {
    assert.ok(afterCompaction.includes(expected), `${expected}\n${afterCompaction}`);
  }
  await callAndVerify(first, "task_handoff", { task_id: 1, note: "Make it print 10", release: true });
  assert.match(await callAndVerify(second, "resume"), /total price is wrong/);
  const claim = await callAndVerify(second, "task_start", { task_id: 1 });
  for (const expected of ["Make it print 10", "sh test.sh", "expected 10, got 9"]) {
    assert.ok(claim.includes(expected), claim);
  }
  sandbox.write(PASSING_EDIT);
  await callAndVerify(second, "run_validate", { task_id: 1, argv: ["sh", "test.sh"] });
  assert.match(await callAndVerify(second, "task_done", { task_id: 1, note: "Corrected" }), /^Done/);
});

Deno.test("one of ten concurrent claims by the same actor over two connections succeeds", async () => {
  await using sandbox = await createShopSandbox();
  await sandbox.runJson("task create --title Contested");
  await using one = await Agent.connect(sandbox, "--json --tools full");
  await using two = await Agent.connect(sandbox, "--json --tools full");
  const claims = Array.from({ length: 10 }, (_, index) => [one, two][index % 2].call("task_claim", { task_id: 1 }));
  const errorResponses = (await Promise.all(claims)).filter(({ isError }) => isError);
  assert.equal(errorResponses.length, 9);
  for (const { result: { error } } of errorResponses) {
    assert.equal(error.code, "active_run_exists");
    assert.match(error.message, /test-agent holds it until 20/);
  }
});

Deno.test("a run is owned by its server process, and after that process exits by an agent with the same name", async () => {
  await using sandbox = await createShopSandbox();
  await using first = await Agent.connect(sandbox, "--json");
  await using sameNameAgent = await Agent.connect(sandbox, "--json");
  await using other = await Agent.connect(sandbox, "--json", {
    env: { ISTOK_AGENT_ID: "a7", ISTOK_AGENT_NAME: "Reviewer" },
  });
  const { run } = await first.callJson("task_start", { title: "Shared" });
  await sameNameAgent.expectError("task_start", { task_id: 1 }, "active_run_exists");
  await Promise.all([first, other].map((agent) => agent.callJson("task_progress", { task_id: 1, body: "Noted" })));
  const { events } = await sandbox.runJson("task show 1");
  const authors = events.filter(({ body }) => body === "Noted").map(({ actor_name }) => actor_name);
  assert.deepEqual(authors.sort(), ["Reviewer", "test-agent"]);

  await first.close();
  await other.expectError("task_start", { task_id: 1 }, "active_run_exists");
  const resumed = await sameNameAgent.callJson("task_start", { task_id: 1 });
  assert.deepEqual([resumed.resumed, resumed.run.id], [true, run.id]);
});

Deno.test("a passing main checkout is not evidence for changes in a worktree", async () => {
  await using sandbox = await createShopSandbox({ price: 10 });
  await using agent = await Agent.connect(sandbox, "--json");
  await agent.callJson("task_start", { title: "Change the price" });
  const dir = sandbox.addWorktree("pricing");
  sandbox.write({ "price.sh": "echo 11\n" }, dir);
  const { isError, result } = await agent.call("task_done", { task_id: 1, note: "Changed" });
  assert.ok(isError);
  assert.match(result.error.hint, /\bdir\b/);

  const { run, validations } = await agent.callJson("run_validate", { task_id: 1, dir });
  assert.deepEqual([run.checkout, validations[0].status], [dir, "failed"]);
  await agent.expectError("task_done", { task_id: 1, note: "Changed" }, "evidence_failed");
});

Deno.test("an earlier failure is summarized by its error lines, not by the start of its output", async () => {
  const script = "seq -f 'case %g went well' 150; echo 'FAIL: expected 10, got 9'; echo '1 of 151 broke'; exit 1\n";
  await using sandbox = await Sandbox.createProject({ "test.sh": script });
  await sandbox.runJson("task start --title Reprice");
  await sandbox.runJson("run validate --task 1 -- sh test.sh", { code: 1 });
  await sandbox.runJson("task handoff 1 --note Stuck --release");
  await using agent = await Agent.connect(sandbox);
  for (const response of [await agent.callText("task_start", { task_id: 1 }), await agent.callText("resume")]) {
    assert.match(response, /FAIL: expected 10, got 9\n *1 of 151 broke\n.*run_log/);
  }
});
