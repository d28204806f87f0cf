import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { MINUTE, SECOND, sleep } from "../../src/base/time.ts";
import { loadOperation, type OperationName } from "../../src/ops/catalog.ts";
import { formatFlag } from "../../src/ops/framework/command_line.ts";
import type { OperationResponse } from "../../src/ops/framework/envelope.ts";
import type { StressEnvironment } from "./environment.ts";
import type { SeededRandom } from "./random.ts";

export type Arguments = Record<string, string | number | boolean | undefined>;

/** One agent's client for Istok, with at most one process at a time. */
export interface IstokClient {
  /** Returns undefined if the process was killed before it responded. Throws if there is no response otherwise. */
  call(name: OperationName, values: Arguments): Promise<OperationResponse | undefined>;
  /** Sends SIGKILL, if there is a process. */
  kill(): void;
  close(): Promise<void>;
  /** The number of this client's processes that SIGKILL has terminated. */
  readonly killCount: number;
}

export type ClientEnvironment = Pick<StressEnvironment, "env" | "buildCommand">;

const CALL_TIMEOUT_MS = 3 * MINUTE;
const MEAN_KILL_POLL_MS = 100;

export class CliClient implements IstokClient {
  killCount = 0;
  #killController: AbortController | undefined;

  constructor(
    private readonly environment: ClientEnvironment,
    private readonly actor: string,
    private readonly cwd: string,
  ) {}

  async call(name: OperationName, values: Arguments): Promise<OperationResponse | undefined> {
    const { input } = await loadOperation(name);
    const flags = Object.entries(values).filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${formatFlag(key, input[key])}=${value}`);
    const [program, args] = this.environment.buildCommand([
      ...name.split(" "),
      "--json",
      "--actor-id",
      this.actor,
      ...flags,
    ]);
    const options = {
      args,
      cwd: this.cwd,
      env: this.environment.env,
      clearEnv: true,
      signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
    };
    const child = new Deno.Command(program, { ...options, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
    const killController = this.#killController = new AbortController();
    killController.signal.onabort = () => killProcess(child.pid);
    child.status.then(() => killController.signal.onabort = null);
    const { signal, stdout, stderr } = await child.output();
    const [stdoutText, stderrText] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    const wasKilled = signal === "SIGKILL" && killController.signal.aborted;
    if (wasKilled) this.killCount++;
    // A complete response that was printed before the kill counts as acknowledged.
    const responseLine = `${stderrText}\n${stdoutText}`.match(/^{"schema_version".*}\n/m)?.[0];
    if (responseLine) return JSON.parse(responseLine);
    if (!wasKilled) throw new Error(`no response (${signal ?? "exited"}): ${stderrText}`);
  }

  kill(): void {
    this.#killController?.abort();
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

interface Server {
  client: Client;
  transport: StdioClientTransport;
  ready: Promise<void>;
  wasKilled?: true;
}

export class McpClient implements IstokClient {
  killCount = 0;
  #server: Server | undefined;

  constructor(
    private readonly environment: ClientEnvironment,
    private readonly actor: string,
    private readonly cwd: string,
  ) {}

  async call(name: OperationName, values: Arguments): Promise<OperationResponse | undefined> {
    const server = this.#server ??= this.#startServer();
    try {
      await server.ready;
      const request = { name: name.replaceAll(" ", "_"), arguments: values };
      const { isError, structuredContent } = await server.client.callTool(request, undefined, {
        timeout: CALL_TIMEOUT_MS,
      });
      return (isError ? structuredContent : { result: structuredContent }) as OperationResponse;
    } catch (error) {
      if (!server.wasKilled) throw error;
    }
  }

  kill(): void {
    const pid = this.#server?.transport.pid;
    if (!pid || !killProcess(pid)) return;
    this.#server!.wasKilled = true;
    this.#server = undefined;
    this.killCount++;
  }

  async close(): Promise<void> {
    await this.#server?.client.close();
  }

  #startServer(): Server {
    const [command, args] = this.environment.buildCommand([
      "mcp",
      "--json",
      "--profile",
      "supervisor",
      "--patience",
      "10m",
    ]);
    const transport = new StdioClientTransport({ command, args, cwd: this.cwd, env: this.environment.env });
    const client = new Client({ name: this.actor, version: "1" });
    return { client, transport, ready: client.connect(transport, { timeout: CALL_TIMEOUT_MS }) };
  }
}

/** Continues past `seconds` until `seconds * killsPerSecond` processes have been killed. Returns their number. */
export async function killAtRandom(
  clients: IstokClient[],
  random: SeededRandom,
  seconds: number,
  killsPerSecond: number,
): Promise<number> {
  const startedAt = performance.now();
  const countKills = (): number => clients.reduce((sum, client) => sum + client.killCount, 0);
  for (let elapsed = 0; elapsed < seconds || countKills() < seconds * killsPerSecond;) {
    await sleep(random.nextInt(2 * MEAN_KILL_POLL_MS));
    elapsed = (performance.now() - startedAt) / SECOND;
    if (countKills() < elapsed * killsPerSecond) random.pick(clients).kill();
  }
  return countKills();
}

function killProcess(pid: number): boolean {
  try {
    Deno.kill(pid, "SIGKILL");
    return true;
  } catch {
    return false;
  }
}
