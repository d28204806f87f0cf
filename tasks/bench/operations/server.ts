import { Client } from "@modelcontextprotocol/sdk/client";
// @ts-types="@modelcontextprotocol/sdk/client/stdio"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { runCommand } from "../../support/project.ts";
import { roundMetric } from "../support/cost.ts";

/** A running MCP server process and the SDK client connected to it. */
export class McpServer {
  private constructor(private readonly client: Client, private readonly pid: number, readonly toolList: object) {}

  /** Resolves once the server has responded to `tools/list`, which is when an agent can use it. */
  static async start([command, ...args]: string[], cwd: string, env: Record<string, string>): Promise<McpServer> {
    const client = new Client({ name: "benchmark", version: "1" });
    const transport = new StdioClientTransport({ command, args, cwd, env, stderr: "ignore" });
    await client.connect(transport);
    return new McpServer(client, transport.pid!, await client.listTools());
  }

  /** Returns the content of the response as JSON text. Throws if the response has isError set. */
  async callTool(name: string, values: Record<string, unknown>): Promise<string> {
    const { isError, content } = await this.client.callTool({ name, arguments: values }, undefined, {
      timeout: 600_000,
    });
    if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`);
    return JSON.stringify(content);
  }

  /** Returns the resident memory of the server and its children, since some servers run under a wrapper process. */
  async measureResidentMib(): Promise<number> {
    const processes = (await runCommand("ps", ["-A", "-o", "pid=,ppid=,rss="])).trim().split("\n").map((line) =>
      line.trim().split(/\s+/).map(Number)
    );
    return roundMetric(
      processes.filter(([pid, parent]) => pid === this.pid || parent === this.pid).reduce(
        (sum, [, , kib]) => sum + kib,
        0,
      ) / 1024,
    );
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
