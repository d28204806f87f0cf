import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { createHookSession } from "../agents/support.ts";
import { Agent, StdioTransport } from "../support/mcp.ts";
import { createShopSandbox, parseToolCalls, PASSING_EDIT } from "./support.ts";

const PINNED = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

/** Connects the SDK's current client, with the constructor `options`. */
async function connectCurrentClient(sandbox, options, flags = []) {
  const agent = new Agent();
  agent.child = sandbox.spawn(["mcp", ...flags], { stdin: "" });
  agent.transport = new StdioTransport(agent.child);
  agent.client = new Client({ name: "current-client", version: "1" }, options);
  await agent.client.connect(agent.transport);
  return agent;
}

const getTaskHandle = (text) => text.match(/^Pass task_id "(\d+@\w+)"/m)[1];

for (
  const [mode, options, revision] of [
    ["pinned", PINNED, "2026-07-28"],
    ["in auto mode", { versionNegotiation: { mode: "auto" } }, "2026-07-28"],
    ["in its default mode", {}, "2025-11-25"],
  ]
) {
  Deno.test(`the current client, ${mode}, completes a task in two calls on revision ${revision}`, async () => {
    await using sandbox = await createShopSandbox();
    await using agent = await connectCurrentClient(sandbox, options);
    assert.equal(agent.client.getNegotiatedProtocolVersion(), revision);
    assert.match(agent.client.getInstructions(), /task_start/);
    assert.equal((await agent.listTools()).length, 20);
    const claim = await agent.callText("task_start", { title: "Fix the price" });
    sandbox.write(PASSING_EDIT);
    const [, values] = parseToolCalls(claim).findLast(([tool]) => tool === "task_done");
    assert.match(await agent.callText("task_done", { ...values, note: "Fixed" }), /^Done/);
    assert.equal((await sandbox.runJson("run list --all")).runs[0].actor_id, "current-client");
  });
}

Deno.test("a conversation cannot resume, validate, release or finish another's run on a shared connection", async () => {
  await using sandbox = await createShopSandbox({ price: 10 });
  await using agent = await connectCurrentClient(sandbox, PINNED);
  const first = getTaskHandle(await agent.callText("task_start", { title: "First" }));
  const second = getTaskHandle(await agent.callText("task_start", { title: "Second" }));
  for (const task_id of ["1", second.replace(/^2/, "1")]) {
    assert.match(await agent.expectError("task_start", { task_id }, "active_run_exists"), /"1@recover"/);
    await agent.expectError("run_validate", { task_id }, "lease_invalid");
    await agent.expectError("task_handoff", { task_id, note: "Stop", release: true }, "active_run_exists");
    await agent.expectError("task_done", { task_id, note: "Not mine" }, "active_run_exists");
  }
  assert.match(await agent.callText("task_start"), /^You have no open run/);
  assert.doesNotMatch(await agent.callText("resume"), /Your task|yours/);
  assert.match(await agent.callText("task_start", { task_id: first }), /^Resumed .*First/m);
  sandbox.write({ "README.md": "# Prices\n" });
  assert.match(await agent.callText("task_done", { task_id: second, note: "Mine" }), /^Done.*Second/);
  assert.equal((await sandbox.runJson("task show 1")).task.state, "in_progress");
});

Deno.test("the hooks name a run by its handle, so that the call they ask for is accepted", async () => {
  await using sandbox = await createShopSandbox();
  await using agent = await connectCurrentClient(sandbox, PINNED);
  const hooks = createHookSession(sandbox, "conversation");
  const text = await agent.callText("task_start", { title: "First" });
  await hooks.sendPostToolUse("mcp__istok__task_start", {}, [{ type: "text", text }]);
  assert.ok((await hooks.sendSessionStart()).includes(`Pass task_id "${getTaskHandle(text)}"`));
  sandbox.write(PASSING_EDIT);
  const [, input] = /task_done (\{.*?\})/.exec((await hooks.sendStop()).reason);
  assert.match(await agent.callText("task_done", JSON.parse(input)), /^Done.*First/);
});

Deno.test("a handle outlives its server, and recovering a lost handle invalidates it", async () => {
  await using sandbox = await createShopSandbox();
  await using exited = await connectCurrentClient(sandbox, PINNED, ["--json"]);
  const { task_handle, run } = await exited.callJson("task_start", { title: "Long" });
  await exited.close();

  await using agent = await connectCurrentClient(sandbox, PINNED, ["--json"]);
  await agent.expectError("task_start", { task_id: 1 }, "active_run_exists");
  assert.equal((await agent.callJson("task_start", { task_id: task_handle })).run.id, run.id);
  const recovered = await agent.callJson("task_start", { task_id: "1@recover" });
  assert.deepEqual([recovered.run.id, recovered.resumed], [run.id, true]);
  await agent.expectError("task_start", { task_id: task_handle }, "active_run_exists");
  await agent.callJson("task_handoff", { task_id: recovered.task_handle, note: "Stop", release: true });
});

Deno.test("a rejected task_done that opened a run returns the run's handle", async () => {
  await using sandbox = await createShopSandbox();
  await sandbox.runJson("task create --title Unclaimed");
  await using agent = await connectCurrentClient(sandbox, PINNED);
  const { text, isError } = await agent.call("task_done", { task_id: 1, note: "Too early" });
  assert.ok(isError);
  sandbox.write(PASSING_EDIT);
  assert.match(await agent.callText("task_done", { task_id: getTaskHandle(text), note: "Fixed" }), /^Done/);
});

Deno.test("one conversation's dir does not redirect another's calls on a shared connection", async () => {
  await using sandbox = await createShopSandbox();
  await using other = await createShopSandbox({ required: false });
  await sandbox.runJson(["init", other.repo]);
  await using agent = await connectCurrentClient(sandbox, PINNED, ["--json"]);
  const here = await agent.callJson("task_start", { title: "Here" });
  const there = await agent.callJson("task_start", { title: "There", dir: other.repo });
  for (const { task_handle, task } of [here, there]) {
    assert.equal(task.number, 1);
    assert.equal((await agent.callJson("task_show", { task_id: task_handle })).task.title, task.title);
  }
});

Deno.test("two conversations that send the same task_start at once get one task each", async () => {
  await using sandbox = await createShopSandbox();
  await using agent = await connectCurrentClient(sandbox, PINNED, ["--json"]);
  for (const title of ["First", "Second"]) await sandbox.runJson(["task", "create", "--title", title]);
  const startNextTask = () => agent.callJson("task_start", { next: true }).then(({ task_handle }) => task_handle);
  const handles = (await Promise.all([startNextTask(), startNextTask()])).map((handle) => handle.split("@"));
  assert.deepEqual(handles.map(([number]) => number).sort(), ["1", "2"]);
  assert.notEqual(handles[0][1], handles[1][1]);
});
