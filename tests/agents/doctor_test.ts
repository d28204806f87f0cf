import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { Agent } from "../support/mcp.ts";
import { ISTOK, Sandbox } from "../support/sandbox.ts";
import { findFreePort, installFakeSystemctl, isExistingPath, isolateSandbox, writeScript } from "./support.ts";

/** Runs `istok doctor` and returns one line (status, check, message, hint) per finding whose status is not "ok". */
async function runDoctor(sandbox, code, { port = findFreePort(), ...options } = {}) {
  const { findings } = await sandbox.runJson(["doctor", "--port", port], { code, ...options });
  return findings.filter(({ status }) => status !== "ok")
    .map(({ status, check, message, hint }) => `${status} ${check}: ${message} ${hint}`).join("\n");
}

/** Records trust in config.toml as Codex's /hooks screen does. */
function trustCodexHooks(sandbox) {
  const file = `${sandbox.home}/.codex/hooks.json`;
  for (const [event, [{ hooks: [{ command }] }]] of Object.entries(JSON.parse(Deno.readTextFileSync(file)).hooks)) {
    const event_name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const definition = { event_name, hooks: [{ async: false, command, timeout: 10, type: "command" }] };
    const hash = createHash("sha256").update(JSON.stringify(definition)).digest("hex");
    const table = `\n[hooks.state."${file}:${event_name}:0:0"]\ntrusted_hash = "sha256:${hash}"\n`;
    Deno.writeTextFileSync(`${sandbox.home}/.codex/config.toml`, table, { append: true });
  }
}

Deno.test("doctor gives hints and creates no database on a new machine, and reports no problem after setup", async () => {
  await using sandbox = isolateSandbox();
  assert.match(await runDoctor(sandbox, 0), /no database .*istok init[^]*No agent was found/);
  assert.ok(!isExistingPath(sandbox.database));
  Deno.symlinkSync(ISTOK, `${sandbox.bin}/istok`);
  writeScript(`${sandbox.bin}/codex`, "exit 1");
  await sandbox.runJson("init");
  assert.match(
    await runDoctor(sandbox, 0),
    /warning instructions[^]*warning codex: Istok is not in .*istok setup codex/,
  );
  sandbox.write({ "AGENTS.md": (await sandbox.runJson("setup")).instructions });
  assert.match(
    await runDoctor(sandbox, 0, { env: { SHOP_REGION: "north" } }),
    /warning codex: .*do not get SHOP_REGION[^]*warning codex: Codex skips .*SessionStart.*Stop.*\/hooks/,
  );
  trustCodexHooks(sandbox);
  assert.match(
    await sandbox.runText(["doctor", "--port", findFreePort()]),
    /Codex starts the server[^]*0 errors, 0 warnings/,
  );
});

Deno.test("doctor starts each agent's MCP server with that agent's configuration", async () => {
  await using sandbox = isolateSandbox(await Sandbox.createProject());
  const buildServerConfig = (istok) => JSON.stringify({ mcpServers: { istok } });
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "/gone/istok hook claude Stop" }] }] };
  Deno.symlinkSync(ISTOK, `${sandbox.bin}/istok`);
  writeScript(`${sandbox.bin}/noisy`, 'echo "Welcome, $API_TOKEN"; exec istok mcp');
  sandbox.write({
    ".claude.json": buildServerConfig({ command: "/gone/istok", args: ["mcp"] }),
    ".claude/settings.json": JSON.stringify({ hooks }),
    ".codex/config.toml": '[mcp_servers.istok]\ncommand = "istok"\nargs = ["mcp"]\n',
    ".cursor/mcp.json": buildServerConfig({ command: "${userHome}/../bin/istok", args: ["serve"] }),
    ".gemini/settings.json": buildServerConfig({
      command: `${sandbox.bin}/noisy`,
      env: { API_TOKEN: "hunter2hunter2" },
    }),
    ".config/opencode/opencode.json": "{",
  }, sandbox.home);
  const findings = await runDoctor(sandbox, 1);
  for (
    const expected of [
      /error claude: .*\/gone\/istok was not found.*istok setup claude/,
      /error claude: Its hooks run \/gone\/istok/,
      /error codex: Codex uses another database/,
      /warning codex: .*only with your shell's PATH/,
      /error cursor: .*exited with code 2: .*Unknown command/,
      /error gemini: .*"Welcome, /,
      /error opencode: .*not valid JSON/,
    ]
  ) assert.match(findings, expected);
  assert.doesNotMatch(findings, /hunter2/);

  sandbox.write({ ".config/opencode/opencode.json": "{}" }, sandbox.home);
  await sandbox.runJson("setup");
  trustCodexHooks(sandbox);
  assert.doesNotMatch(await runDoctor(sandbox, 0), /claude|codex|cursor|gemini:|opencode/);
});

Deno.test("doctor reports stuck runs, missing check programs, rules over the budget and a moved directory", async () => {
  await using sandbox = isolateSandbox(await Sandbox.createProject({ "test.sh": "exit 1\n" }));
  await sandbox.runJson("check add lint -- no-such-linter");
  await sandbox.runJson('task start --title "Failing"');
  await sandbox.runJson("run validate --task 1 -- sh test.sh", { code: 1 });
  const { run } = await sandbox.runJson('task start --title "Forgotten"');
  const agent = await Agent.connect(sandbox);
  await agent.callText("task_start", { title: "Orphaned" });
  await agent.close();
  const database = new DatabaseSync(sandbox.database);
  database.prepare("UPDATE runs SET expires_at = '2001-01-01T00:00:00.000Z' WHERE id = ?").run(run.id);
  database.close();
  const findings = await runDoctor(sandbox, 0);
  for (const expected of [/Task 1.*failing validation/, /Task 2.*stale/, /Task 3.*lost its agent/, /no-such-linter/]) {
    assert.match(findings, expected);
  }
  await sandbox.runJson(findings.match(/Task 2.*`istok (run abandon [^`]*)`/)[1]);

  await sandbox.runJson(["context", "add", "Huge", "--kind", "instruction", "--body", "x".repeat(9000)]);
  assert.match(await runDoctor(sandbox, 1), /error context: Every claim fails.*Huge/);
  Deno.renameSync(sandbox.repo, `${sandbox.root}/moved`);
  assert.match(
    await runDoctor(sandbox, 0, { cwd: `${sandbox.root}/moved` }),
    /not registered.*istok project rebind repo/,
  );
});

Deno.test("doctor reports a non-Istok database and a port in use", async () => {
  await using sandbox = isolateSandbox();
  sandbox.write({ "data/istok/istok.db": "Not a database at all." }, sandbox.home);
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("Hello"));
  const findings = await runDoctor(sandbox, 1, { port: server.addr.port });
  assert.match(findings, /error database: .*not an Istok database[^]*warning ui: .*taken by another program/);
});

Deno.test(
  "doctor reports an error for a service that uses another database",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    await using sandbox = isolateSandbox();
    installFakeSystemctl(sandbox);
    await sandbox.runJson([
      "ui",
      "service",
      "install",
      "--port",
      findFreePort(),
      "--database",
      `${sandbox.root}/other.db`,
    ]);
    assert.match(await runDoctor(sandbox, 1), /error service: .*other\.db.*istok ui service install[^]*enable-linger/);
  },
);

Deno.test("doctor reports a trusted Codex hook whose command has changed since", async () => {
  await using sandbox = isolateSandbox();
  await sandbox.runJson(["setup", "codex", "--database", `${sandbox.root}/old.db`]);
  trustCodexHooks(sandbox);
  await sandbox.runJson("setup codex");
  assert.match(await runDoctor(sandbox, 0), /warning codex: Codex skips Istok's hooks/);
});
