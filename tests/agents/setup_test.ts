import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { parse } from "jsonc-parser";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { StdioTransport } from "../support/mcp.ts";
import { ISTOK } from "../support/sandbox.ts";
import { isExistingPath, isolateSandbox, readText, writeScript } from "./support.ts";

const VSCODE_CONFIG_PATH = `${
  Deno.build.os === "darwin" ? "Library/Application Support" : ".config"
}/Code/User/mcp.json`;
const COPILOT_CONFIG_PATH = ".copilot/mcp-config.json";
const OTHER_SERVER = '"other": { "command": "x", "env": { "KEY": "hunter2" } }';
const SETTINGS = {
  ".claude.json": `{"mcpServers":{${OTHER_SERVER}},"count":1.50}`,
  ".claude/settings.json":
    '{\n    "hooks": {\n        "Stop": [{"hooks": [{"type": "command", "command": "say hunter2"}]}],\n        "PostToolUse": [ ]\n    }\n}',
  ".codex/config.toml": '# Mine\r\n[mcp_servers.other]\r\ncommand = "x" # why\r\nenv = { KEY = "hunter2" }',
  ".cursor/mcp.json": '\uFEFF{\r\n\t"mcpServers": {}\r\n}\r\n',
  [COPILOT_CONFIG_PATH]: `{\n  "mcpServers": {\n    ${OTHER_SERVER}, // keep\n    // "old": {}\n  },\n}\n`,
  ".gemini/settings.json": "// nothing yet\n",
  ".config/opencode/opencode.jsonc": `{ /* mine */ "mcp": { ${OTHER_SERVER} } }`,
};

function readSettings(sandbox, file) {
  const text = Deno.readTextFileSync(`${sandbox.home}/${file}`).replace("\uFEFF", "");
  return structuredClone(file.endsWith(".toml") ? getStaticTOMLValue(parseTOML(text)) : parse(text));
}

Deno.test("running setup twice and then --undo restores every agent's files", async () => {
  await using sandbox = isolateSandbox();
  sandbox.write(SETTINGS, sandbox.home);
  Deno.renameSync(`${sandbox.home}/.claude.json`, `${sandbox.home}/dotfile`);
  Deno.symlinkSync("dotfile", `${sandbox.home}/.claude.json`);
  Deno.chmodSync(`${sandbox.home}/dotfile`, 0o666);
  const readSettingsFiles = () =>
    Object.fromEntries(Object.keys(SETTINGS).map((file) => [file, readText(`${sandbox.home}/${file}`)]));

  const preview = await sandbox.runText("setup --dry-run");
  assert.match(preview, /\+ mcp_servers\.istok = .*"mcp"/);
  assert.deepEqual(readSettingsFiles(), SETTINGS);
  const output = await sandbox.runText("setup");
  assert.match(output, /task_start/);
  assert.doesNotMatch(preview + output, /hunter2/);

  const args = ["mcp", "--database", sandbox.database];
  const launch = { command: ISTOK, args };
  assert.deepEqual(readSettings(sandbox, ".claude.json").mcpServers.istok, { type: "stdio", ...launch });
  const { env_vars: _names, ...codexEntry } = readSettings(sandbox, ".codex/config.toml").mcp_servers.istok;
  assert.deepEqual(codexEntry, launch);
  assert.deepEqual(readSettings(sandbox, ".cursor/mcp.json").mcpServers.istok, { type: "stdio", ...launch });
  assert.deepEqual(readSettings(sandbox, COPILOT_CONFIG_PATH).mcpServers.istok, {
    type: "stdio",
    tools: ["*"],
    ...launch,
  });
  const buildHandler = (agent, event, timeout) => ({
    type: "command",
    command: `${ISTOK} hook ${agent} ${event} --database ${sandbox.database}`,
    timeout,
  });
  const buildGeminiGroups = (event) => [{ hooks: [buildHandler("gemini", event, 10_000)] }];
  assert.deepEqual(readSettings(sandbox, ".gemini/settings.json"), {
    mcpServers: { istok: launch },
    hooks: {
      SessionStart: buildGeminiGroups("SessionStart"),
      AfterTool: buildGeminiGroups("PostToolUse"),
      AfterAgent: buildGeminiGroups("Stop"),
    },
  });
  assert.deepEqual(readSettings(sandbox, ".copilot/hooks/istok.json"), {
    version: 1,
    hooks: Object.fromEntries(
      ["SessionStart", "PostToolUse", "Stop"].map((event) => [event, [buildHandler("vscode", event, 10)]]),
    ),
  });
  const local = { type: "local", command: [ISTOK, ...args], enabled: true };
  assert.deepEqual(readSettings(sandbox, ".config/opencode/opencode.jsonc").mcp.istok, local);
  assert.deepEqual(Object.keys(readSettings(sandbox, ".claude/settings.json")), ["hooks"]);
  assert.match(readSettings(sandbox, ".claude/settings.json").hooks.Stop[1].hooks[0].command, / hook claude Stop /);
  assert.deepEqual(Object.keys(readSettings(sandbox, ".codex/hooks.json").hooks), [
    "SessionStart",
    "PostToolUse",
    "Stop",
  ]);

  const afterFirstSetup = readSettingsFiles();
  assert.equal((await sandbox.runJson("setup")).applied, false);
  assert.deepEqual(readSettingsFiles(), afterFirstSetup);
  await sandbox.runJson(["setup", "--database", `${sandbox.root}/moved.db`]);
  await sandbox.runJson("setup --undo");
  assert.deepEqual(readSettingsFiles(), SETTINGS);
  assert.ok(!isExistingPath(`${sandbox.home}/.codex/hooks.json`) && !isExistingPath(sandbox.database));
  assert.ok(!isExistingPath(`${sandbox.home}/.copilot/hooks`));
  assert.ok(Deno.lstatSync(`${sandbox.home}/.claude.json`).isSymlink);
  assert.equal(Deno.statSync(`${sandbox.home}/dotfile`).mode & 0o777, 0o666);
});

Deno.test("setup and --undo preserve later edits and the flags and variables of an existing entry", async () => {
  await using sandbox = isolateSandbox();
  const istok = { command: "istok", args: ["mcp", "--database=/old.db", "--profile", "admin"], env: { A: "1" } };
  const userHook = { hooks: [{ type: "command", command: "istok hook claude Stop && say done" }] };
  sandbox.write({
    ".claude.json": JSON.stringify({ mcpServers: { istok } }),
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [userHook] } }),
  }, sandbox.home);
  await sandbox.runJson("setup claude-code");
  const args = ["mcp", "--database", sandbox.database, "--profile", "admin"];
  assert.deepEqual(readSettings(sandbox, ".claude.json").mcpServers.istok, { ...istok, command: ISTOK, args });

  const edited = { ...readSettings(sandbox, ".claude/settings.json"), model: "big" };
  sandbox.write({ ".claude/settings.json": JSON.stringify(edited, null, 2) }, sandbox.home);
  await sandbox.runJson("setup claude --undo");
  assert.equal(
    readText(`${sandbox.home}/.claude/settings.json`),
    JSON.stringify({ hooks: { Stop: [userHook] }, model: "big" }, null, 2),
  );
  assert.deepEqual(readSettings(sandbox, ".claude.json"), { mcpServers: { istok } });
});

Deno.test("a malformed settings file is rejected unmodified, and fails only its own agent", async () => {
  await using sandbox = isolateSandbox();
  const malformedFiles = [
    ["claude", ".claude/settings.json", '{\n"hooks": {"Stop": "x"}}', /an array was expected on line 2/],
    ["codex", ".codex/config.toml", "a = 1\n[mcp_servers", /not valid TOML .* line 2/],
    ["cursor", ".cursor/mcp.json", '{"mcpServers": {', /not valid JSON/],
    ["vscode", COPILOT_CONFIG_PATH, "[]", /an object was expected/],
  ];
  for (const [agent, file, text, message] of malformedFiles) {
    sandbox.write({ [file]: text }, sandbox.home);
    assert.match((await sandbox.expectError(["setup", agent], "invalid_argument")).message, message);
  }
  writeScript(`${sandbox.bin}/gemini`, "exit 1");
  const { agents } = await sandbox.runJson("setup", { code: 1 });
  assert.deepEqual(agents.filter(({ error }) => !error).map(({ agent }) => agent), ["gemini"]);
  for (const [, file, text] of malformedFiles) assert.equal(readText(`${sandbox.home}/${file}`), text);
  assert.ok(!isExistingPath(`${sandbox.home}/.claude.json`));
});

Deno.test("each agent's environment variable overrides its settings path", async () => {
  await using sandbox = isolateSandbox();
  await sandbox.runJson("setup codex");
  await sandbox.runJson("setup --undo");
  assert.match(await sandbox.runText("setup"), /No agent was found/);
  const files = {
    CLAUDE_CONFIG_DIR: ".claude.json",
    CODEX_HOME: "config.toml",
    COPILOT_HOME: "mcp-config.json",
    GEMINI_CLI_HOME: ".gemini/settings.json",
    XDG_CONFIG_HOME: "opencode/opencode.json",
  };
  const env = Object.fromEntries(Object.keys(files).map((name) => [name, `${sandbox.root}/${name}`]));
  for (const name in files) sandbox.write({ [files[name]]: "" }, env[name]);
  await sandbox.runJson("setup", { env });
  for (const name in files) assert.match(readText(`${env[name]}/${files[name]}`), /istok/);
});

Deno.test("with only HOME and PATH, the server and the hooks find a custom data directory", async () => {
  await using sandbox = isolateSandbox();
  Object.assign(sandbox.env, { ISTOK_DATABASE: undefined, XDG_DATA_HOME: `${sandbox.root}/it's "my" $data` });
  for (const command of ["init", 'task create --title "From the terminal"', "setup codex"]) {
    await sandbox.runJson(command);
  }
  const env = { HOME: sandbox.home, PATH: sandbox.bin };
  const spawnProcess = (command, args) =>
    new Deno.Command(command, {
      args,
      env,
      clearEnv: true,
      cwd: sandbox.repo,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    })
      .spawn();

  const { command, args } = readSettings(sandbox, ".codex/config.toml").mcp_servers.istok;
  const client = new Client({ name: "codex", version: "1" });
  await client.connect(new StdioTransport(spawnProcess(command, args)));
  assert.match((await client.callTool({ name: "task_list", arguments: {} })).content[0].text, /From the terminal/);
  await client.close();

  const hook = spawnProcess("sh", [
    "-c",
    readSettings(sandbox, ".codex/hooks.json").hooks.SessionStart[0].hooks[0].command,
  ]);
  await new Blob(['{"session_id":"1"}']).stream().pipeTo(hook.stdin);
  assert.match(new TextDecoder().decode((await hook.output()).stdout), /From the terminal/);
  assert.equal((await sandbox.runJson("setup codex")).applied, false);
});

Deno.test("setup moves an entry from VS Code's profile to Copilot's file, with its flags and variables", async () => {
  await using sandbox = isolateSandbox();
  const istok = { command: "istok", args: ["mcp", "--tools", "full"], env: { A: "1" } };
  sandbox.write({ [VSCODE_CONFIG_PATH]: JSON.stringify({ servers: { istok, other: {} } }) }, sandbox.home);
  await sandbox.runJson("setup copilot");
  const { args, env } = readSettings(sandbox, COPILOT_CONFIG_PATH).mcpServers.istok;
  assert.deepEqual([args, env], [["mcp", "--database", sandbox.database, "--tools", "full"], { A: "1" }]);
  assert.deepEqual(readSettings(sandbox, VSCODE_CONFIG_PATH), { servers: { other: {} } });
  assert.equal((await sandbox.runJson("setup vscode")).applied, false);
});

Deno.test("setup makes Codex forward the user's variables by name, and adds no credential", async () => {
  await using sandbox = isolateSandbox();
  const config = '[mcp_servers.istok]\ncommand = "istok"\nenv_vars = ["MY_TOKEN"]\n';
  sandbox.write({ ".codex/config.toml": config }, sandbox.home);
  await sandbox.runJson("setup codex", { env: { SHOP_REGION: "north-pole", API_KEY: "1", OLDPWD: "/" } });
  const { env_vars } = readSettings(sandbox, ".codex/config.toml").mcp_servers.istok;
  const candidates = ["MY_TOKEN", "SHOP_REGION", "JAVA_HOME", "API_KEY", "OLDPWD"];
  assert.deepEqual(candidates.filter((name) => env_vars.includes(name)), ["MY_TOKEN", "SHOP_REGION", "JAVA_HOME"]);
  assert.doesNotMatch(readText(`${sandbox.home}/.codex/config.toml`), /north-pole/);
  assert.equal((await sandbox.runJson("setup codex")).applied, false);
});
