import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { parseArgs } from "./sandbox.ts";

/** An SDK client transport over a server's stdio. Asserts that every stdout line is a JSON-RPC message. */
export class StdioTransport {
  /** Called with each message from the server. */
  onmessage;
  onclose;
  #writer;

  constructor(child) {
    this.child = child;
    this.#writer = child.stdin.getWriter();
    this.stderr = new Response(child.stderr).text();
  }

  start() {
    this.finished = (async () => {
      let partialLine = "";
      for await (const text of this.child.stdout.pipeThrough(new TextDecoderStream())) {
        const lines = (partialLine + text).split("\n");
        partialLine = lines.pop();
        for (const message of lines.map((line) => JSON.parse(line))) {
          assert.equal(message.jsonrpc, "2.0");
          this.onmessage?.(message);
        }
      }
      assert.equal(partialLine, "");
      this.onclose?.();
    })();
    return Promise.resolve();
  }

  send(message) {
    return this.#writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
  }

  /** Closes the server's stdin and waits for the process to exit. */
  async close() {
    await this.#writer.close().catch(() => {});
    await Promise.all([this.finished, this.stderr, this.child.status]);
  }
}

/** An SDK client connected to `istok mcp` in a sandbox. Declare it with `await using`, after the sandbox. */
export class Agent {
  /** `flags` are passed to `istok mcp`. `name` is the client name, and so the actor name. `roots` are directories. */
  static async connect(sandbox, flags = "", { name = "test-agent", roots = undefined, ...options } = {}) {
    const agent = new Agent();
    agent.child = sandbox.spawn(["mcp", ...parseArgs(flags)], { ...options, stdin: "" });
    agent.transport = new StdioTransport(agent.child);
    agent.client = new Client({ name, version: "1" }, { capabilities: roots ? { roots: {} } : {} });
    if (roots) {
      agent.client.setRequestHandler(ListRootsRequestSchema, () => ({
        roots: roots.map((directory) => ({ uri: pathToFileURL(directory).href })),
      }));
    }
    await agent.client.connect(agent.transport);
    return agent;
  }

  async listTools() {
    return (await this.client.listTools()).tools;
  }

  /** Calls tool `name` with `values`. `options` are SDK request options, such as `signal` and `onprogress`. */
  async call(name, values = {}, options = undefined) {
    const response = await this.client.callTool({ name, arguments: values }, undefined, options);
    return { text: response.content[0].text, result: response.structuredContent, isError: response.isError ?? false };
  }

  /** Calls tool `name`, asserts that it succeeds, and returns the response text. */
  async callText(name, values = {}) {
    const { text, isError } = await this.call(name, values);
    assert.ok(!isError, `${name} ${JSON.stringify(values)}\n${text}`);
    return text;
  }

  /** Calls tool `name`, asserts that it succeeds, and returns the parsed result. Requires a `--json` server. */
  async callJson(name, values = {}) {
    return JSON.parse(await this.callText(name, values));
  }

  /** Calls tool `name`, asserts that it fails with `code` (in text or JSON mode), and returns the response text. */
  async expectError(name, values, code) {
    const { text, result, isError } = await this.call(name, values);
    assert.ok(isError, `${name} should fail with ${code}\n${text}`);
    assert.equal(result?.error.code ?? text.match(/^error \((\w+)\)/)[1], code, text);
    return text;
  }

  close() {
    return this.transport.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}
