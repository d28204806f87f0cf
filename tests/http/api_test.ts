import assert from "node:assert/strict";
import * as fc from "fast-check";
import { OPERATIONS } from "../../src/ops/catalog.ts";
import { isExposed } from "../../src/ops/framework/operation.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Server } from "./support.ts";

const REPO = "/api/projects/repo";

Deno.test("the API returns the same results as the CLI, with an HTTP status for each error", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  const { result } = await server.post(`${REPO}/task/create`, { title: "Fix it", label: ["a", "b"] });
  assert.equal(result.task.created_by, "tester");
  assert.equal((await server.send("/api/projects")).text, (await sandbox.runText("project list --json")).trim());
  assert.deepEqual((await server.send(`${REPO}/task/list?label=a&label=b`)).result, await sandbox.runJson("task list"));

  const errorCases = [
    [400, "invalid_argument", server.post(`${REPO}/task/create`, {})],
    [400, "invalid_argument", server.post(`${REPO}/task/create`, ["title"])],
    [400, "invalid_argument", server.post(`${REPO}/task/create`, { title: "Elsewhere", dir: sandbox.root })],
    [400, "invalid_argument", server.send(`${REPO}/task/create`, { method: "POST", body: "{" })],
    [404, "not_found", server.send(`${REPO}/task/show?task_id=9`)],
    [404, "not_found", server.send("/api/constructor")],
    [404, "project_not_found", server.send("/api/projects/other/task/list")],
    [405, "invalid_argument", server.send(`${REPO}/task/create?title=Read`)],
    [409, "revision_conflict", server.post(`${REPO}/task/update`, { task_id: 1, title: "Late", expected_revision: 7 })],
    [413, "limit_exceeded", server.post(`${REPO}/task/create`, { title: "x".repeat(1001) })],
  ];
  for (const [status, code, pending] of errorCases) {
    const response = await pending;
    assert.deepEqual(
      [response.status, response.error.code, !!response.error.hint],
      [status, code, true],
      response.text,
    );
  }
  assert.equal((await sandbox.runJson("task list")).total, 1);
});

Deno.test("operations that run a command, store one, or take a local file path are not exposed over HTTP", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  const unexposedOperations =
    /^(init|ci|export|import|backup|check add|task done|run (exec|validate|artifact add)|project rebind)$/;
  for (const [name, load] of Object.entries(OPERATIONS)) {
    const { default: operation } = await load();
    const takesCommand = Object.values(operation.input).some(({ trailing }) => trailing);
    if (!unexposedOperations.test(name) && !takesCommand && isExposed(operation, "http")) continue;
    assert.equal((await server.post(`${REPO}/${name.replaceAll(" ", "/")}`, {})).status, 404, name);
  }
  assert.equal((await server.send(`${REPO}/knowledge/export?output=${sandbox.root}/knowledge.md`)).status, 400);
});

Deno.test("a log is served with its colors from any offset, and an artifact only as an attachment", async () => {
  await using sandbox = await Sandbox.createProject({ "page.html": "<script>alert(1)</script>" });
  const { run } = await sandbox.runJson("task start --title Look");
  await sandbox.runJson(["run", "exec", "--task", 1, "--", "printf", "\\033[31mred\\033[0m\\nplain\\n"]);
  const { artifact } = await sandbox.runJson("run artifact add --task 1 --path page.html");
  await using server = await Server.start(sandbox);

  const readOutput = async (fromByte) =>
    (await server.send(`/api/run/output?run_id=${run.id}&from_byte=${fromByte}`)).result;
  assert.deepEqual(await readOutput(0), {
    text: "\x1b[31mred\x1b[0m\nplain\n",
    next_byte: 19,
    more: false,
    running: false,
  });
  assert.deepEqual([(await readOutput(13)).text, (await readOutput(19)).text], ["plain\n", ""]);

  const { headers, text } = await server.send(`/api/artifacts/${artifact.id}`);
  assert.equal(text, "<script>alert(1)</script>");
  assert.equal(headers["content-type"], "application/octet-stream");
  assert.equal(headers["content-disposition"], "attachment; filename*=UTF-8''page.html");
});

Deno.test("an attention item is removed when its cause is resolved", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  const listAttentionKinds = async () => (await server.send("/api/concerns")).result.concerns.map(({ kind }) => kind);
  await sandbox.runJson("task start --title Look");
  await sandbox.runJson("run validate --task 1 -- test -f made", { code: 1 });
  assert.deepEqual(await listAttentionKinds(), ["failing"]);
  sandbox.write({ made: "" });
  await sandbox.runJson("run validate --task 1 -- test -f made");
  assert.deepEqual(await listAttentionKinds(), []);
  await server.post(`${REPO}/task/block`, { task_id: 1, reason: "Needs a key" });
  await server.post(`${REPO}/knowledge/add`, { title: "A draft" });
  assert.deepEqual(await listAttentionKinds(), ["blocked", "draft"]);
  await sandbox.runJson("project delete --yes");
  assert.deepEqual(await listAttentionKinds(), []);
});

Deno.test("a failing check is listed after a void rerun, and not after the check is removed", async () => {
  await using sandbox = await Sandbox.createProject({ "check.sh": "exit 1", "source.txt": "" });
  await using server = await Server.start(sandbox);
  const listAttentionKinds = async () => (await server.send("/api/concerns")).result.concerns.map(({ kind }) => kind);
  await sandbox.runJson("check add unit -- sh check.sh");
  await sandbox.runJson("task start --title Look");
  await sandbox.runJson("run validate --task 1", { code: 1 });
  sandbox.write({ "check.sh": "echo $$ >> source.txt" });
  await sandbox.runJson("run validate --task 1", { code: 1 });
  assert.equal((await sandbox.runJson("run show --task 1")).validations.at(-1).status, "void");
  assert.deepEqual(await listAttentionKinds(), ["failing"]);
  await sandbox.runJson("check remove unit");
  assert.deepEqual(await listAttentionKinds(), []);
});

Deno.test("the dependency graph is truncated to the nearest tasks", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  for (let number = 1; number <= 70; number++) {
    await server.post(`${REPO}/task/create`, { title: `Step ${number}`, blocked_by: number > 1 ? [number - 1] : [] });
  }
  const { tasks, links, truncated } = (await server.send(`${REPO}/task/graph?task_id=70`)).result;
  assert.deepEqual([tasks[0].number, tasks.length, links.length, truncated], [11, 60, 59, true]);
});

Deno.test("a write with an Idempotency-Key is applied once, also across a restart", async () => {
  await using sandbox = await Sandbox.createProject();
  const createTask = (server, title) => server.post(`${REPO}/task/create`, { title }, { "idempotency-key": "key-1" });
  {
    await using server = await Server.start(sandbox);
    assert.equal(
      (await server.post(`${REPO}/task/create`, { title: "A", parent: 9 }, { "idempotency-key": "key-1" })).status,
      404,
    );
    const responses = await Promise.all([createTask(server, "A"), createTask(server, "A")]);
    assert.deepEqual(responses.map(({ result }) => result.task.number), [1, 1]);
    assert.equal((await createTask(server, "B")).error.details.already_applied, true);
  }
  await using server = await Server.start(sandbox);
  assert.equal((await createTask(server, "A")).error.details.already_applied, true);
  assert.equal((await sandbox.runJson("task list")).total, 1);
});

Deno.test("each transition that a task page offers succeeds and leads to the state that it names", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  await server.post(`${REPO}/task/create`, { title: "Blocker" });
  await server.post(`${REPO}/task/create`, { title: "Subject", blocked_by: [1] });
  const appliedTransitions = new Set();
  for (const choice of await fc.sample(fc.nat(4), { seed: 1, numRuns: 60 })) {
    const task_id = choice === 4 ? 1 : 2;
    const { transitions } = (await server.send(`${REPO}/task/page?task_id=${task_id}`)).result.task;
    const { verb, to } = choice === 3 && transitions[0].verb !== "restore"
      ? { verb: "delete", to: "deleted" }
      : transitions[choice % transitions.length];
    assert.equal((await server.post(`${REPO}/task/${verb}`, { task_id })).result.task.state, to, verb);
    appliedTransitions.add(`${verb} ${to}`);
  }
  assert.ok(appliedTransitions.size >= 8, [...appliedTransitions].join());
});

Deno.test("a write is rejected if a task was claimed, or a setting changed, since the caller saw it", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  await sandbox.runJson("task start --title Claimed");
  const getErrorCode = async (path, input) => (await server.post(`${REPO}/${path}`, input)).error?.code;
  assert.equal(await getErrorCode("task/cancel", { task_id: 1, if_unclaimed: true }), "revision_conflict");
  const change = { key: "budget_code", value: "1KiB", expected_value: 8192 };
  assert.equal(await getErrorCode("project/config", change), undefined);
  assert.equal(await getErrorCode("project/config", change), "revision_conflict");
});
