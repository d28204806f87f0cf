import assert from "node:assert/strict";
import { IstokError } from "../../src/base/errors.ts";
import { readArguments } from "../../src/cli/arguments.ts";
import { COMMANDS, selectCommand } from "../../src/cli/commands/catalog.ts";
import { buildFlagTable } from "../../src/ops/framework/command_line.ts";
import { SeededRandom } from "../../tasks/stress/random.ts";
import { Sandbox } from "../support/sandbox.ts";
import { withWrapperCommand } from "./support.ts";

const UNEXPECTED_ARGS = [
  "",
  "--",
  "-x",
  "--=",
  "=",
  "1",
  "-1",
  "a b",
  "task",
  "__proto__",
  "--__proto__=1",
  "--constructor",
];

Deno.test("any order of a command's flags and unexpected arguments is parsed, or rejected with a hint", async () => {
  const random = new SeededRandom("words");
  let accepted = 0;
  for (const [command, load] of Object.entries(COMMANDS)) {
    const operation = (await load()).default;
    const flags = [...buildFlagTable(operation.input).keys(), "--json"].flatMap((
      flag,
    ) => [flag, `${flag}=`, `${flag}=1`]);
    for (let caseIndex = 0; caseIndex < 40; caseIndex++) {
      const rest = Array.from({ length: random.nextInt(6) }, () => random.pick(random.pick([flags, UNEXPECTED_ARGS])));
      try {
        const { name, args } = selectCommand([...command.split(" "), ...rest], () => false);
        assert.equal(name, command);
        assert.equal(Object.getPrototypeOf(readArguments(name, operation, args)), Object.prototype);
        accepted++;
      } catch (error) {
        assert.ok(error instanceof IstokError && error.hint, `${command} ${JSON.stringify(rest)}: ${error.stack}`);
      }
    }
  }
  assert.ok(accepted > 100);
});

Deno.test("every malformed MCP request gets a response, and null is treated as absent", async () => {
  await using sandbox = await Sandbox.createProject();
  const buildToolCall = (params) => ({ method: "tools/call", params });
  const requests = [
    [{}, -32600],
    [{ method: 1 }, -32600],
    [{ method: "ping", extra: 1 }, -32600],
    [{ method: "ping", params: 3 }, -32602],
    [{ method: "ping", params: { _meta: [] } }, -32602],
    [buildToolCall(undefined), -32602],
    [buildToolCall({ name: ["task_list"] }), -32602],
    [buildToolCall({ name: "task_list", arguments: [] }), -32602],
    [{ method: "tools/list", params: null }, "result"],
    [buildToolCall({ name: "task_list", arguments: null, _meta: null }), "result"],
  ];
  const stdin = requests.map(([request], id) => JSON.stringify({ jsonrpc: "2.0", id, ...request })).join("\n");
  const responses = (await sandbox.runText("mcp", { stdin })).trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(
    responses.sort((a, b) => a.id - b.id).map(({ result, error }) => error?.code ?? (result.isError || "result")),
    requests.map(([, expected]) => expected),
  );
});

Deno.test("a non-UTF-8 variable and unwritable output are not reported as database errors", async () => {
  await using sandbox = await Sandbox.createProject();
  const withShellSetup = (setUp) => withWrapperCommand(sandbox, ["/bin/sh", "-c", `${setUp}; exec "$@"`, "sh"]);
  await withShellSetup("export ISTOK_AGENT_ID=$(printf '\\377')").expectError("task list", "invalid_argument");
  const { message } = await withShellSetup("trap '' XFSZ; ulimit -f 0; exec >../output").expectError(
    "task list",
    "storage_failed",
  );
  assert.match(message, /output/);
});
