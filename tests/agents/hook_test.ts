import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { createHookSession, isExistingPath } from "./support.ts";

const FILES = { "test.sh": "grep -q fixed app.txt || { echo 'FAIL: total is 3'; exit 1; }\n", "app.txt": "bug\n" };

Deno.test("after compaction SessionStart restores task, rules, progress and failure for that session only", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  await using agent = await Agent.connect(sandbox);
  const session = createHookSession(sandbox, "one");
  await sandbox.runJson([
    "context",
    "add",
    "Money is in cents",
    "--kind",
    "instruction",
    "--body",
    "Never floats. ".repeat(500),
  ]);
  const text = await agent.callText("task_start", { title: "Fix the total", description: "Long story. ".repeat(2000) });
  await session.sendPostToolUse("mcp__istok__task_start", {}, [{ type: "text", text }]);
  await agent.call("run_validate", { task_id: "1", argv: ["sh", "test.sh"] });
  await agent.callText("task_progress", { task_id: "1", body: `Rounding is the cause. ${"More. ".repeat(2000)}` });

  const restored = await session.sendSessionStart();
  assert.ok(restored.length < 8000);
  for (
    const expected of [/Your task: .*Fix the total/, /Money is in cents/, /Rounding is the cause/, /FAIL: total is 3/]
  ) {
    assert.match(restored, expected);
  }
  const otherSession = createHookSession(sandbox, "two", "codex");
  assert.match(await otherSession.sendSessionStart(), /Open runs:\n.*Fix the total/);
  assert.doesNotMatch(await otherSession.sendSessionStart(), /Your task|Rounding/);
  sandbox.write({ "app.txt": "edited\n" });
  assert.equal(await otherSession.sendStop(), null);
  assert.match((await session.sendStop()).reason, /app\.txt.*failed.*task_done \{"task_id":"1"/);
});

Deno.test("Stop blocks once per unvalidated file state, and not after a passing validation or a handoff", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const session = createHookSession(sandbox, "one", "codex");
  await session.runShellCommand('task start --title "Fix the total" --json');
  assert.equal(await session.sendStop(), null);
  sandbox.write({ "app.txt": "first try\n" });
  assert.equal(await session.sendStop({ stop_hook_active: true }), null);
  const response = await session.sendStop();
  assert.deepEqual(Object.keys(response), ["decision", "reason"]);
  assert.equal(response.decision, "block");
  assert.match(response.reason, /`istok task handoff 1 /);
  assert.equal(await session.sendStop(), null);
  sandbox.write({ "app.txt": "second try\n" });
  assert.ok(await session.sendStop());
  sandbox.write({ "app.txt": "first try\n" });
  assert.equal(await session.sendStop(), null);

  sandbox.write({ "app.txt": "fixed\n" });
  await sandbox.runJson("run validate --task 1 -- sh test.sh");
  assert.equal(await session.sendStop(), null);
  sandbox.write({ "app.txt": "broken again\n" });
  await sandbox.runJson('task handoff 1 --note "Half way"');
  assert.equal(await session.sendStop(), null);
});

Deno.test("hooks report changes in another worktree without moving the run", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const session = createHookSession(sandbox, "one");
  await session.runShellCommand('task start --title "Fix the total"');
  const cwd = sandbox.addWorktree("side");
  assert.equal(await session.sendStop({ cwd }), null);
  sandbox.write({ "app.txt": "fixed\n" }, cwd);
  assert.ok((await session.sendStop({ cwd })).reason.includes(`--dir ${cwd}`));
  assert.match(await session.sendSessionStart({ cwd }), /not in your run's checkout/);
  assert.equal((await sandbox.runJson("run list")).runs[0].checkout, sandbox.repo);
});

Deno.test("any tool call renews the lease of its session's run, which a later session can take over", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const [first, second] = [createHookSession(sandbox, "one"), createHookSession(sandbox, "two")];
  await first.runShellCommand('task start --title "Fix the total"');
  const database = new DatabaseSync(sandbox.database);
  database.exec("UPDATE runs SET expires_at = '2001-01-01T00:00:00.000Z'");
  database.close();
  const getRun = async () => (await sandbox.runJson("run list")).runs[0];

  await second.sendPostToolUse("Read", { file_path: "app.txt" }, "bug");
  assert.equal((await getRun()).stale, true);
  await first.sendPostToolUse("Read", { file_path: "app.txt" }, "bug");
  const { stale, revision } = await getRun();
  assert.deepEqual({ stale, revision }, { stale: false, revision: 1 });

  await second.runShellCommand("task start 1");
  assert.doesNotMatch(await first.sendSessionStart(), /Your task/);
  const { stdout } = await sandbox.run("hook Claude-Code session-start", { stdin: '\uFEFF{"session_id":"two"}\r\n' });
  assert.match(stdout, /Your task/);
});

Deno.test("hooks do not block on invalid input, an unregistered directory, or a missing or locked database", async () => {
  await using sandbox = Sandbox.createRepository(FILES);
  const session = createHookSession(sandbox, "one");
  assert.equal(await session.sendSessionStart(), "");
  assert.ok(!isExistingPath(`${sandbox.home}/data`));

  await sandbox.runJson("init");
  await session.runShellCommand('task start --title "Fix the total"');
  sandbox.write({ "app.txt": "edited\n" });
  for (
    const stdin of ["", "{", "null", '{"session_id":7}', '{"session_id":"one","cwd":[]}', new Uint8Array([255, 0])]
  ) {
    assert.deepEqual(await sandbox.run("hook claude stop", { stdin }), { code: 0, stdout: "", stderr: "" });
  }
  for (const command of ["hook", "hook claude Lunch", "hook claude Stop --nonsense", "--json hook cursor Stop"]) {
    const { code, stdout, stderr } = await sandbox.run(command);
    assert.deepEqual({ code, stdout }, { code: 0, stdout: "" });
    assert.match(stderr, /invalid_argument/);
  }
  assert.equal(await session.sendSessionStart({ cwd: sandbox.home }), "");
  assert.equal(await session.sendStop({ cwd: `${sandbox.root}/gone` }), null);

  const database = new DatabaseSync(sandbox.database);
  database.exec("BEGIN EXCLUSIVE");
  assert.equal(await session.sendStop(), null);
  database.close();
  assert.ok(await session.sendStop());
});

Deno.test("PostToolUse delivers comments and rules once, to the part of the conversation that holds the run", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  await using agent = await Agent.connect(sandbox);
  const session = createHookSession(sandbox, "one");
  const sendRead = (fields) => session.sendPostToolUse("Read", { file_path: "app.txt" }, "bug", fields);
  const text = await agent.callText("task_start", { title: "Fix the total" });
  assert.equal(await session.sendPostToolUse("mcp__istok__task_start", {}, text), "");

  await sandbox.runJson('task comment 1 --body "Round half up"');
  assert.equal(await sendRead({ agent_id: "explorer" }), "");
  const { hookSpecificOutput } = JSON.parse(await sendRead());
  assert.equal(hookSpecificOutput.hookEventName, "PostToolUse");
  assert.match(hookSpecificOutput.additionalContext, /Task 1 changed[^]*Round half up/);
  await sandbox.runJson('context add "Money is in cents" --kind instruction --body "Never floats"');
  assert.match(await sendRead(), /^(?!.*Round half up).*Never floats/);
  assert.equal(await sendRead(), "");
  assert.doesNotMatch(await agent.callText("task_progress", { task_id: "1", body: "Working" }), /Round half|floats/);
});

const HOOK_DIALECTS = {
  gemini: {
    buildStartCall: (text) => ["mcp_istok_task_start", {}, { llmContent: [{ text }], returnDisplay: text }],
    getContext: (output) => JSON.parse(output).hookSpecificOutput.additionalContext,
  },
  copilot: {
    buildStartCall: (text) => ["istok-task_start", {}, undefined, { tool_result: { text_result_for_llm: text } }],
    getContext: (output) => JSON.parse(output).additionalContext,
  },
};

for (const [name, { buildStartCall, getContext }] of Object.entries(HOOK_DIALECTS)) {
  Deno.test(`${name}: hooks use the agent's formats, and the next MCP response repeats a comment`, async () => {
    await using sandbox = await Sandbox.createProject(FILES);
    await using agent = await Agent.connect(sandbox);
    const session = createHookSession(sandbox, "one", name);
    await session.sendPostToolUse(...buildStartCall(await agent.callText("task_start", { title: "Fix the total" })));
    assert.match(getContext(await session.sendSessionStart()), /Your task: .*Fix the total/);
    await sandbox.runJson('task comment 1 --body "Round half up"');
    assert.match(getContext(await session.sendPostToolUse("view", {}, "bug")), /Round half up/);
    assert.equal(await session.sendPostToolUse("view", {}, "bug"), "");
    assert.match(await agent.callText("task_progress", { task_id: "1", body: "Working" }), /Round half up/);
    sandbox.write({ "app.txt": "edited\n" });
    const { decision, reason } = await session.sendStop();
    assert.equal(decision, "block");
    assert.match(reason, /app\.txt/);
  });
}
