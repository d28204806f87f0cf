import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { waitUntil } from "../support/sandbox.ts";
import { createShopSandbox, isRunning, parseToolCalls, readIfPresent } from "./support.ts";

const SHORT_TIMEOUT = { env: { ISTOK_MCP_PATIENCE: "300ms" } };

/** Repeats a call to `tool` while the response starts with "Still working", and returns the final text. */
function retryWhilePending(agent, tool, values) {
  return waitUntil(async () => {
    const text = await agent.callText(tool, values);
    return !text.startsWith("Still working") && text;
  });
}

/** Writes `slow.sh`, a check that records the PID of each execution and blocks until `unblock()` is called. */
function createBlockingCheck(sandbox) {
  sandbox.write({
    "slow.sh":
      `echo $$ >> ${sandbox.root}/starts; echo warming up; until [ -e ${sandbox.root}/go ]; do sleep 0.05; done; echo all good\n`,
  });
  return {
    readStartedPids: () => readIfPresent(`${sandbox.root}/starts`).split("\n"),
    unblock: () => sandbox.write({ go: "" }, sandbox.root),
  };
}

Deno.test("a long check returns a handle, never runs twice, and does not complete the task in the background", async () => {
  await using sandbox = await createShopSandbox({ required: false });
  const check = createBlockingCheck(sandbox);
  await sandbox.runJson("check add slow -- sh slow.sh");
  await using agent = await Agent.connect(sandbox, "", SHORT_TIMEOUT);
  await retryWhilePending(agent, "task_start", { title: "Slow" });
  const doneArguments = { task_id: 1, note: "Finished", justification: "Unchanged" };
  const handle = await retryWhilePending(agent, "task_done", doneArguments);
  assert.deepEqual(parseToolCalls(handle).at(0), ["run_wait", { task_id: "1" }]);
  const waitOutput = await waitUntil(async () =>
    (await retryWhilePending(agent, "run_wait", { task_id: 1 })).match(/^.*\n.*warming up/)?.[0]
  );
  assert.match(waitOutput, /running.*so far/);
  assert.match(await retryWhilePending(agent, "task_done", doneArguments), /not done yet/);
  assert.match(await retryWhilePending(agent, "run_validate", { task_id: 1 }), /Still running/);

  check.unblock();
  await waitUntil(async () => /^passed[^]*all good/.test(await agent.callText("run_wait", { task_id: 1 })));
  assert.equal((await sandbox.runJson("task show 1")).task.state, "in_progress");
  assert.match(await retryWhilePending(agent, "task_done", doneArguments), /^Done/);
  assert.equal(check.readStartedPids().length, 1);
});

Deno.test("a slow claim responds before the timeout, and claims only when it is called again", async () => {
  await using sandbox = await createShopSandbox();
  const git = new TextDecoder().decode(new Deno.Command("which", { args: ["git"] }).outputSync().stdout).trim();
  sandbox.write(
    { git: `#!/bin/sh\nuntil [ -e ${sandbox.root}/go ]; do sleep 0.05; done\nexec ${git} "$@"\n` },
    `${sandbox.root}/bin`,
  );
  Deno.chmodSync(`${sandbox.root}/bin/git`, 0o755);
  sandbox.write({ "new.sh": "echo new\n" });
  await using agent = await Agent.connect(sandbox, "--patience 50ms", {
    env: { PATH: `${sandbox.root}/bin:${sandbox.env.PATH}` },
  });
  assert.match(await agent.callText("task_start", { title: "Slow" }), /^Still working after [^]*task_start again/);
  sandbox.write({ go: "" }, sandbox.root);
  assert.match(await retryWhilePending(agent, "search", { query: "price" }), /price\.sh/);
  assert.equal((await sandbox.runJson("task list")).total, 0);
  assert.match(await retryWhilePending(agent, "task_start", { title: "Slow" }), /^Started/);
  assert.equal((await sandbox.runJson("task list")).total, 1);
});

Deno.test("a call reports its progress, and cancelling it kills its command", async () => {
  await using sandbox = await createShopSandbox({ required: false });
  const check = createBlockingCheck(sandbox);
  await using agent = await Agent.connect(sandbox, "--json");
  const { run } = await agent.callJson("task_start", { title: "Slow" });
  const abortController = new AbortController();
  const progressMessages = [];
  const options = { signal: abortController.signal, onprogress: ({ message }) => progressMessages.push(message) };
  const call = assert.rejects(agent.call("run_validate", { task_id: 1, argv: ["sh", "slow.sh"] }, options));
  const pid = await waitUntil(() => check.readStartedPids()[0]);
  await waitUntil(() => progressMessages.some((message) => message.includes("slow.sh")), "progress");
  abortController.abort();
  await call;
  await waitUntil(async () =>
    (await agent.callJson("run_show", { run_id: run.id })).executions[0].status === "cancelled"
  );
  assert.ok(!isRunning(pid));
});
