import assert from "node:assert/strict";
import { parseUnitCommand } from "../../src/agents/service/systemd.ts";
import { ISTOK, waitUntil } from "../support/sandbox.ts";
import { findFreePort, installFakeSystemctl, isExistingPath, isolateSandbox, readText } from "./support.ts";

const ignore = Deno.build.os !== "linux";

Deno.test("the service is installed with its database and port, controlled and removed", { ignore }, async () => {
  await using sandbox = isolateSandbox();
  const readCalls = installFakeSystemctl(sandbox);
  const port = findFreePort();
  const database = `${sandbox.root}/100% "my" $data/istok.db`;
  await sandbox.expectError("ui service start", "not_found");
  await sandbox.expectError("ui service install --port 0", "invalid_argument");

  const { service } = await sandbox.runJson(["ui", "service", "install", "--port", port, "--database", database]);
  assert.equal(service.file, `${sandbox.home}/.config/systemd/user/istok-ui.service`);
  assert.deepEqual([service.running, service.database, service.port], [true, database, port]);
  assert.deepEqual(readCalls(), ["daemon-reload", "enable", "restart"]);
  assert.match(await sandbox.runText("ui service status"), /running[^]*another database[^]*loginctl enable-linger/);

  const [program, ...args] = parseUnitCommand(readText(service.file));
  assert.equal(program, ISTOK);
  const server = sandbox.spawn(args);
  try {
    const page = await waitUntil(() => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined), "the UI");
    await page.body.cancel();
    assert.ok(isExistingPath(`${database}.token`));
  } finally {
    server.kill();
  }
  assert.equal((await server.output()).code, 0);

  for (const [verb, running] of [["stop", false], ["start", true], ["restart", true], ["uninstall", false]]) {
    assert.equal((await sandbox.runJson(["ui", "service", verb])).service.running, running);
  }
  assert.deepEqual(readCalls().slice(3), ["stop", "start", "restart", "disable", "daemon-reload"]);
  assert.equal((await sandbox.runJson("ui service uninstall")).service.installed, false);
});

Deno.test(
  "install fails with the cause and writes nothing if there is no user service manager",
  { ignore },
  async () => {
    await using sandbox = isolateSandbox();
    const expectInstallError = () =>
      sandbox.expectError(["ui", "service", "install", "--port", findFreePort()], "invalid_transition");
    assert.match((await expectInstallError()).message, /no systemd user service manager.*not on PATH/);
    installFakeSystemctl(sandbox, "echo 'Failed to connect to bus' >&2; exit 1");
    assert.match((await expectInstallError()).message, /Failed to connect to bus/);
    assert.ok(!isExistingPath(`${sandbox.home}/.config`));
  },
);
