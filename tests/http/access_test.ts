import assert from "node:assert/strict";
import { Sandbox, waitUntil } from "../support/sandbox.ts";
import { Server } from "./support.ts";

Deno.test("the API rejects a foreign Host or Origin, or a missing token, for reads too", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await Server.start(sandbox);
  const rejectedRequests = [
    [401, { authorization: undefined }],
    [401, { authorization: `Bearer ${server.token}0` }],
    [403, { host: `site.example:${server.port}` }],
    [403, { host: "127.0.0.1.site.example" }],
    [403, { origin: "https://site.example" }],
    [403, { origin: "null" }],
    [403, { origin: "http://127.0.0.1:1" }],
  ];
  for (const [status, headers] of rejectedRequests) {
    for (const path of ["/api/projects", "/api/changes", "/api/artifacts/1", "/api/unknown"]) {
      const response = await server.send(path, { headers });
      assert.deepEqual(
        [response.status, response.error.code],
        [status, "forbidden"],
        `${path} ${JSON.stringify(headers)}`,
      );
    }
    assert.equal((await server.post("/api/projects/repo/task/create", { title: "No" }, headers)).status, status);
  }
  assert.equal((await sandbox.runJson("task list")).total, 0);
  const queryTokenResponse = await server.send(`/api/projects?token=${server.token}`, {
    headers: { authorization: undefined },
  });
  assert.equal(queryTokenResponse.status, 401);
  const tunnelHeaders = { host: "localhost:9000", origin: "http://localhost:9000" };
  assert.equal((await server.send("/api/projects", { headers: tunnelHeaders })).status, 200);
});

Deno.test("the root URL serves the app with a strict Content-Security-Policy, and no other file", async () => {
  await using sandbox = Sandbox.createRepository();
  await using server = await Server.start(sandbox);
  const anonymous = { headers: { authorization: undefined } };
  const page = await server.send("/", anonymous);
  const [, scriptPath] = /<script type="module" src="(\/main-\w+\.js)">/.exec(page.text);
  assert.ok(!page.text.includes(server.token));
  assert.match(
    page.headers["content-security-policy"],
    /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
  assert.match((await server.send(scriptPath, anonymous)).headers["content-type"], /javascript/);
  assert.equal((await server.send("/missing.js", anonymous)).status, 404);
  for (const path of ["/projects/shop/tasks/1", "/../app/main.js", "/..%2fapp%2fmain.js", "/%2e%2e/app/main.js"]) {
    assert.equal((await server.send(path, anonymous)).text, page.text, path);
  }
});

Deno.test("the token persists in an owner-only file, and deleting the file revokes it", async () => {
  await using sandbox = Sandbox.createRepository();
  await using first = await Server.start(sandbox);
  assert.match(first.link, /^http:\/\/127\.0\.0\.1:\d+\/#token=\w{64}$/);
  assert.equal(Deno.statSync(`${sandbox.database}.token`).mode & 0o777, 0o600);
  await using second = await Server.start(sandbox);
  assert.equal(second.token, first.token);
  Deno.removeSync(`${sandbox.database}.token`);
  assert.equal((await first.send("/api/projects")).status, 401);
});

Deno.test("the browser is opened with a single-use ticket, and never with the token", async () => {
  await using sandbox = Sandbox.createRepository();
  sandbox.write(
    {
      browser: `#!/bin/sh\necho "$1" > ${sandbox.root}/opening && mv ${sandbox.root}/opening ${sandbox.root}/opened\n`,
    },
    sandbox.root,
  );
  Deno.chmodSync(`${sandbox.root}/browser`, 0o700);
  await using server = await Server.start(sandbox, "", { env: { BROWSER: `${sandbox.root}/browser` } });
  const link = await waitUntil(() => Deno.readTextFile(`${sandbox.root}/opened`).catch(() => ""));
  assert.ok(link.startsWith(`${server.origin}/#ticket=`) && !link.includes(server.token));
  const redeemTicket = (ticket) => server.post(`/tickets/${ticket}`, {}, { authorization: undefined });
  const ticket = link.trim().split("=")[1];
  assert.equal((await redeemTicket(`1${ticket}`)).status, 401);
  assert.equal((await redeemTicket(ticket)).result.token, server.token);
  assert.equal((await redeemTicket(ticket)).status, 401);
});
