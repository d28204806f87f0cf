import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { Server } from "./support.ts";

Deno.test("a second istok ui prints the running one's link, unless that serves another database", async () => {
  await using sandbox = Sandbox.createRepository();
  await using server = await Server.start(sandbox);
  assert.equal((await sandbox.runText("ui --no-open", { env: { ISTOK_UI_PORT: server.port } })).trim(), server.link);
  const error = await sandbox.expectError(
    `ui --no-open --port ${server.port} --database ${sandbox.root}/other.db`,
    "invalid_argument",
  );
  assert.match(error.message, /another database/);
});

Deno.test("the running server is recognized despite the caller's proxy and certificate variables", async () => {
  await using sandbox = Sandbox.createRepository();
  await using server = await Server.start(sandbox);
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("Proxy"));
  const env = {
    ISTOK_UI_PORT: server.port,
    DENO_CERT: `${sandbox.root}/missing.pem`,
    DENO_TLS_CA_STORE: "unknown",
    HTTP_PROXY: `http://127.0.0.1:${proxy.addr.port}`,
    NODE_USE_ENV_PROXY: "1",
  };
  assert.equal((await sandbox.runText("ui --no-open", { env })).trim(), server.link);
});

Deno.test("a port in use by another program is rejected with a hint, and that program never receives the token", async () => {
  await using sandbox = Sandbox.createRepository();
  const requestData = [];
  await using other = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    requestData.push(request.url, ...request.headers.values());
    return new Response("Hello");
  });
  const error = await sandbox.expectError(`ui --no-open --port ${other.addr.port}`, "invalid_argument");
  assert.match(`${error.message} ${error.hint}`, /already in use.*istok ui --port/);
  assert.equal(error.exitCode, 1);
  assert.ok(!requestData.join().includes(Deno.readTextFileSync(`${sandbox.database}.token`).trim()));
});

Deno.test("the server ignores DENO_SERVE_ADDRESS, and stops cleanly with a client connected", async () => {
  await using sandbox = Sandbox.createRepository();
  const socket = `${sandbox.root}/elsewhere.sock`;
  await using server = await Server.start(sandbox, "--no-open", { env: { DENO_SERVE_ADDRESS: `unix:${socket}` } });
  const waitForChange = await server.subscribeToChanges();
  const streamEnd = waitForChange().catch(() => {});
  assert.throws(() => Deno.statSync(socket));
  assert.equal((await server.stop()).code, 0);
  await streamEnd;
});

Deno.test("clients are notified of other processes' writes, their own writes, and lease expiry", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  let waitForChange = await server.subscribeToChanges();
  await sandbox.runJson("task create --title One");
  await waitForChange();
  await server.post("/api/projects/repo/task/comment", { task_id: 1, body: "Seen" });
  await waitForChange();

  await sandbox.runJson("project config lease_cli 2s");
  await sandbox.runJson("task start 1");
  waitForChange = await server.subscribeToChanges();
  while ((await server.send("/api/projects")).result.projects[0].stale_runs === 0) await waitForChange();
});
