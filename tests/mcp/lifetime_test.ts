import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import { Agent, StdioTransport } from "../support/mcp.ts";
import { ISTOK, Sandbox, waitUntil } from "../support/sandbox.ts";
import { createShopSandbox, isRunning, readIfPresent } from "./support.ts";

const buildRequest = (id, method, params = {}) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
const buildInitializeParams = (protocolVersion) => ({
  protocolVersion,
  capabilities: {},
  clientInfo: { name: "raw", version: "1" },
});

/** Starts a command that spawns a child process, and returns both PIDs. */
async function startCommand(sandbox, client) {
  await client.callTool({ name: "task_start", arguments: { title: "Endless" } });
  const script = `trap '' TERM; sleep 300 & echo $$ $! > ${sandbox.root}/pids; wait $!`;
  client.callTool({ name: "run_validate", arguments: { task_id: 1, argv: ["sh", "-c", script] } }).catch(() => {});
  return (await waitUntil(() => readIfPresent(`${sandbox.root}/pids`))).split(" ");
}

Deno.test("server/discover and invalid lines get responses even if stdin closes immediately", async () => {
  await using sandbox = await Sandbox.createProject();
  const sendLines = async (...lines) => {
    const stdout = await sandbox.runText("mcp --json", { stdin: lines.join("\r\n") });
    return stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
  };
  const responses = await sendLines(
    buildRequest(1, "server/discover"),
    "",
    "not json",
    buildRequest(2, "initialize", buildInitializeParams("2025-06-18")),
    buildRequest(3, "tools/list"),
  );
  const byId = Object.fromEntries(responses.map((response) => [response.id, response]));
  assert.deepEqual([responses.length, byId[1].error.code, byId[undefined].error.code], [4, -32601, -32700]);
  assert.equal(byId[3].result.tools.length, 20);

  assert.deepEqual(await sendLines(buildRequest(2, "initialize", buildInitializeParams("2025-06-18"))), [byId[2]]);
  for (const revision of ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]) {
    const [response] = await sendLines(buildRequest(1, "initialize", buildInitializeParams(revision)));
    assert.equal(response.result.protocolVersion, revision);
  }
  const [{ result }] = await sendLines(buildRequest(1, "initialize", buildInitializeParams("2099-01-01")));
  assert.ok(SUPPORTED_PROTOCOL_VERSIONS.includes(result.protocolVersion));
});

for (
  const [cause, disconnect] of [["stdin closes", (agent) => agent.close()], [
    "SIGTERM is received",
    ({ child }) => child.kill(),
  ]]
) {
  Deno.test(`when ${cause} during a command, the server and its children exit`, async () => {
    await using sandbox = await createShopSandbox();
    await using agent = await Agent.connect(sandbox);
    const pids = await startCommand(sandbox, agent.client);
    await disconnect(agent);
    await agent.child.status;
    await waitUntil(() => !pids.some(isRunning));
    assert.equal(await agent.transport.stderr, "");
    const { executions } = await sandbox.runJson(["run", "show", (await sandbox.runJson("run list")).runs[0].id]);
    assert.match(executions[0].status, /cancelled|interrupted/);
  });
}

Deno.test("when the parent process dies and the pipe stays open, the server and its children exit", async () => {
  await using sandbox = await createShopSandbox();
  const parent = new Deno.Command("sh", {
    args: ["-c", `exec 3<&0; "$0" mcp <&3 & echo $! > ${sandbox.root}/server; wait`, ISTOK],
    ...{ cwd: sandbox.repo, env: sandbox.env, clearEnv: true, stdin: "piped", stdout: "piped", stderr: "piped" },
  }).spawn();
  const transport = new StdioTransport(parent);
  const client = new Client({ name: "orphan", version: "1" });
  await client.connect(transport);
  const pids = [...await startCommand(sandbox, client), readIfPresent(`${sandbox.root}/server`)];
  parent.kill("SIGKILL");
  await waitUntil(() => !pids.some(isRunning));
  await transport.close();
});

Deno.test("an idle client's lease expires, its server holds no lock, and any call renews the lease", async () => {
  await using sandbox = await createShopSandbox();
  const clock = sandbox.installClock();
  await using agent = await Agent.connect(sandbox, "--json");
  const { run } = await agent.callJson("task_start", { title: "Quiet" });
  clock.advance(Date.parse(run.expires_at) - Date.parse(run.started_at) + 60_000);
  assert.equal((await sandbox.runJson("task show 1")).task.state, "ready");

  const database = new DatabaseSync(sandbox.database);
  assert.equal(database.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get().busy, 0);
  database.exec("BEGIN EXCLUSIVE; ROLLBACK");
  database.close();
  assert.equal((await agent.callJson("task_list")).tasks[0].state, "in_progress");
});
