import assert from "node:assert/strict";
import { LIMITS, MIB } from "../../src/base/limits.ts";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { startHttpFrontEnd } from "./generated/front_ends.ts";
import { queryColumn, withWrapperCommand } from "./support.ts";

/** Deno reserves about half of this limit at startup. The inputs below exceed the remainder, or are unbounded. */
const MEMORY_KIB = 1024 * 1024;

/** Limits the executable's data segment to MEMORY_KIB. `pipelinePrefix` supplies its stdin, such as `yes |`. */
function withMemoryLimit(sandbox, pipelinePrefix = "") {
  return withWrapperCommand(sandbox, ["/bin/sh", "-c", `ulimit -d ${MEMORY_KIB}; ${pipelinePrefix} exec "$@"`, "sh"]);
}

function createSparseFile(sandbox, bytes) {
  const path = `${sandbox.root}/${bytes}.json`;
  Deno.writeTextFileSync(path, "");
  Deno.truncateSync(path, bytes);
  return path;
}

Deno.test("the CLI accepts a title and a text at their limits, and rejects larger input under a memory limit", async () => {
  await using sandbox = await Sandbox.createProject();
  const limitedSandbox = withMemoryLimit(sandbox);
  const title = "😀".repeat(LIMITS.titleCharacters);
  const stdin = "é".repeat(LIMITS.textBytes / 2);
  await limitedSandbox.runJson(`task start --title ${title} --description-file -`, { stdin });
  await limitedSandbox.expectError(`task create --title ${title}x`, "limit_exceeded");
  await limitedSandbox.expectError("task comment 1 --body-file -", "limit_exceeded", { stdin: `${stdin}x` });

  const huge = createSparseFile(sandbox, 8192 * MIB);
  for (
    const command of [
      `task comment 1 --body-file ${huge}`,
      `run artifact add --task 1 ${huge}`,
      `run artifact add --task 1 ${createSparseFile(sandbox, LIMITS.artifactBytes + 1)}`,
      `import ${huge}`,
      `import ${createSparseFile(sandbox, LIMITS.importBytes + 1)}`,
    ]
  ) await limitedSandbox.expectError(command, "limit_exceeded");
  for (const command of ["task comment 1 --body-file -", "import -"]) {
    await withMemoryLimit(sandbox, "yes 2>/dev/null |").expectError(command, "limit_exceeded");
  }
  assert.deepEqual(queryColumn(sandbox.database, "SELECT kind FROM events"), ["created", "claimed"]);
});

Deno.test("an MCP server rejects oversized arguments and lines under a memory limit, and keeps running", async () => {
  await using sandbox = await Sandbox.createProject();
  const longLine = `{ dd if=/dev/zero bs=${MIB} count=700 2>/dev/null; echo; }`;
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  const stdout = await withMemoryLimit(sandbox, `{ ${longLine}; echo '${ping}'; } |`).runText("mcp");
  const [errorResponse, pong] = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.match(errorResponse.error.message, /^limit_exceeded/);
  assert.deepEqual([pong.id, pong.result], [1, {}]);

  await using agent = await Agent.connect(withMemoryLimit(sandbox), "--json");
  for (
    const values of [
      { title: "x".repeat(LIMITS.titleCharacters + 1) },
      { title: "Text", description: "x".repeat(20 * MIB) },
      { title: "Labels", label: Array(1_000_000).fill("a") },
    ]
  ) await agent.expectError("task_create", values, "limit_exceeded");
  assert.equal((await agent.callJson("task_list")).total, 0);
});

Deno.test("the HTTP API rejects oversized and malformed bodies under a memory limit, and keeps running", async () => {
  await using sandbox = await Sandbox.createProject();
  await using server = await startHttpFrontEnd(withMemoryLimit(sandbox));
  const postForErrorCode = async (body) =>
    (await server.sendRequest("projects/repo/task/create", { method: "POST", body })).error.code;
  const buildRequestBody = (bytes) => JSON.stringify({ title: "Text", description: "x".repeat(bytes) });
  assert.equal(await postForErrorCode(buildRequestBody(LIMITS.textBytes + 1)), "limit_exceeded");
  assert.equal(await postForErrorCode(buildRequestBody(17 * MIB)), "limit_exceeded");
  // A streamed body has no Content-Length.
  assert.equal(await postForErrorCode(new Blob([buildRequestBody(17 * MIB)]).stream()), "limit_exceeded");
  const deep = `{"title": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  for (const body of ["{", "null", "[]", deep, new Uint8Array([0xff, 0])]) {
    assert.equal(await postForErrorCode(body), "invalid_argument");
  }
  assert.equal((await server.sendRequest("projects/repo/task/list")).result.total, 0);
});
