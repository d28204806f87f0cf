import assert from "node:assert/strict";
import { readArguments } from "../../../src/cli/arguments.ts";
import { loadOperation } from "../../../src/ops/catalog.ts";
import { formatFlag } from "../../../src/ops/framework/command_line.ts";
import { createOperationContext } from "../../../src/ops/framework/operation_context.ts";
import { StoreConnection } from "../../../src/services/runtime/store_connection.ts";
import { toIstokError } from "../../../src/store/errors.ts";
import { truncateToBytes } from "../../../src/text/format.ts";
import { PLAIN_STYLE, renderResult } from "../../../src/views/style.ts";
import { Agent } from "../../support/mcp.ts";

// Each front end has `call(name, values, operation)`, which returns `{result}` or `{error}`.

const MAX_ARGUMENT_BYTES = 100_000;

/** Runs the CLI's parser, handlers and views in this process, since one process per case would be too slow. */
export function createCliFrontEnd(sandbox) {
  const connection = new StoreConnection(sandbox.database);
  const actor = { id: "tester", name: "tester", kind: "person" };
  return {
    async call(name, values) {
      const operation = await loadOperation(name);
      const args = buildArgs(operation.input, values, `${sandbox.root}/text`);
      // These commands use the process's stdin and environment.
      if (name === "ci" || (name === "import" && values.path === "-")) return runInSubprocess(sandbox, name, args);
      try {
        const input = readArguments(name, operation, args);
        const options = { connection, actor, frontEnd: "cli", role: "admin", cwd: sandbox.repo, dir: input.dir };
        const result = await operation.run(input, createOperationContext({ ...options, print() {} }));
        if (result !== undefined) renderResult(operation, result, PLAIN_STYLE, input);
        return { result };
      } catch (thrown) {
        return { error: { ...toIstokError(thrown).toReport(), stack: thrown.stack } };
      }
    },
    [Symbol.asyncDispose]: () => connection.close(),
  };
}

/** Builds CLI arguments. A value that is invalid in argv is written to `file` for a long field, else sanitized. */
function buildArgs(fields, values, file) {
  const sanitizeArgument = (text) => truncateToBytes(text.replaceAll("\0", ""), MAX_ARGUMENT_BYTES).toWellFormed();
  const args = [];
  const trailing = [];
  for (const [key, value] of Object.entries(values)) {
    const field = Object.hasOwn(fields, key) ? fields[key] : {};
    for (const item of [value].flat().slice(0, 2000)) {
      const text = typeof item === "object" ? JSON.stringify(item) : String(item);
      if (field.trailing) trailing.push(sanitizeArgument(text));
      else if (!field.long || sanitizeArgument(text) === text) {
        args.push(sanitizeArgument(`${formatFlag(key, field)}=${text}`));
      } else {
        Deno.writeTextFileSync(file, text);
        args.push(`${formatFlag(key, field)}-file`, file);
      }
    }
  }
  return trailing.length > 0 ? [...args, "--", ...trailing] : args;
}

async function runInSubprocess(sandbox, name, args) {
  const { stdout, stderr } = await sandbox.run([name, "--json", ...args]);
  const [envelope] = `${stdout}\n${stderr}`.match(/^{"schema_version".*/m) ?? [];
  return envelope ? JSON.parse(envelope) : { error: { code: "internal_error", message: stderr } };
}

/** Starts a real MCP server in text mode, so that the views also run. */
export async function startMcpFrontEnd(sandbox) {
  const agent = await Agent.connect(sandbox, "--profile admin --tools full", { name: "tester" });
  return {
    async call(name, values) {
      const { text, isError } = await agent.call(name.replaceAll(" ", "_"), values);
      if (!isError) return { result: text };
      const [, code, message, hint] = text.match(/^error \((\w+)\):(.*?)(?:\nhint:(.*))?$/s) ?? [];
      return { error: { code: code ?? "internal_error", message: message ?? text, hint } };
    },
    async [Symbol.asyncDispose]() {
      await agent.close();
      assert.equal(await agent.transport.stderr, "");
    },
  };
}

/** Starts a real HTTP server. `sendRequest` makes an arbitrary API request. */
export async function startHttpFrontEnd(sandbox) {
  const child = sandbox.spawn("ui --json --no-open --port 0");
  const stderr = new Response(child.stderr).text();
  const stdout = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const url = new URL(JSON.parse((await stdout.read()).value).result.url);
  const headers = { Authorization: `Bearer ${url.hash.split("=")[1]}` };
  const sendRequest = async (path, init) => (await fetch(`${url.origin}/api/${path}`, { ...init, headers })).json();
  return {
    child,
    sendRequest,
    call(name, values, operation) {
      const path = `projects/repo/${name.replaceAll(" ", "/")}`;
      if (operation.effect !== "read") return sendRequest(path, { method: "POST", body: JSON.stringify(values) });
      const pairs = Object.entries(values).flatMap(([key, value]) =>
        [value].flat().slice(0, 20).map((
          item,
        ) => [key, (typeof item === "object" ? JSON.stringify(item) : `${item}`).slice(0, 1500)])
      );
      return sendRequest(`${path}?${new URLSearchParams(pairs)}`);
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await Promise.all([child.status, stdout.cancel()]);
      assert.equal(await stderr, "");
    },
  };
}
