import { getErrorMessage } from "../../base/errors.ts";
import { KIB } from "../../base/limits.ts";
import { formatDuration, SECOND } from "../../base/time.ts";
import { killProcessGroup, readProcessIdentity } from "../../system/process/identity.ts";
import { truncateToLine } from "../../text/format.ts";
import { extractSecretValues, maskSecrets } from "../../text/masking.ts";
import { findProgram, requireHomeDirectory } from "../directories.ts";
import type { ServerEntry } from "../setup/entries.ts";

/** The result of starting the server as an agent would. */
export type ProbeResult = { failure: string } | {
  failure?: undefined;
  version: string;
  toolCount: number;
  database?: string;
};

interface Responses {
  initialize?: { serverInfo?: { name?: string; version: string } };
  "tools/list"?: { tools?: unknown[] };
  ping?: { _meta?: { database?: string } };
}

const TIMEOUT_MS = 15 * SECOND;
const MAX_LINE_LENGTH = 1024 * KIB;

/** The probe's JSON-RPC messages. Each request uses its method name as its ID. */
const MESSAGES = [
  {
    id: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "istok-doctor", version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: "tools/list" },
  { id: "ping", params: { _meta: { ask: "database" } } },
].map((message) => `${JSON.stringify({ jsonrpc: "2.0", method: message.id, ...message })}\n`).join("");

/** Starts the server with a minimal environment (HOME, PATH and the entry's variables) and performs the MCP handshake. */
export async function probeServer(entry: ServerEntry, cwd: string): Promise<ProbeResult> {
  const [program, ...args] = entry.argv.map((arg) => expandPlaceholders(arg, cwd));
  const env = Object.fromEntries(
    Object.entries(entry.env).map(([name, value]) => [name, expandPlaceholders(value, cwd)]),
  );
  const forwarded = Object.entries(Deno.env.toObject()).filter(([name]) => entry.forwardedVariables.includes(name));
  const basicVariables = { HOME: requireHomeDirectory(), PATH: Deno.env.get("PATH") ?? "" };
  const variables = { ...basicVariables, ...Object.fromEntries(forwarded), ...env };
  const executable = findProgram(program, variables.PATH);
  if (!executable) return { failure: `${program} was not found, or is not executable` };
  try {
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    const options = { args, cwd, env: variables, clearEnv: true, detached: true, ...pipes };
    const responses = await exchangeMessages(new Deno.Command(executable, options).spawn());
    const { name, version = "" } = responses.initialize?.serverInfo ?? {};
    if (name !== "istok") return { failure: "the server that responded is not Istok" };
    return {
      version,
      toolCount: responses["tools/list"]?.tools?.length ?? 0,
      database: responses.ping?._meta?.database,
    };
  } catch (error) {
    return { failure: truncateToLine(maskSecrets(getErrorMessage(error), extractSecretValues(env)), 400) };
  }
}

/** Expands `${NAME}`, `${NAME:-default}`, `${env:NAME}`, `{env:NAME}` and two editor variables, as agents do. */
function expandPlaceholders(text: string, cwd: string): string {
  const editorVariables: Record<string, string> = { userHome: requireHomeDirectory(), workspaceFolder: cwd };
  const placeholder = /(?:\$\{(?:env:)?|\{env:)(\w+)(?::-([^}]*))?\}/g;
  return text.replace(
    placeholder,
    (_match, name, fallback = "") => editorVariables[name] ?? (Deno.env.get(name) || fallback),
  );
}

async function exchangeMessages(child: Deno.ChildProcess): Promise<Responses> {
  const group = readProcessIdentity(child.pid);
  const timeout = Promise.withResolvers<never>();
  const timer = setTimeout(
    timeout.reject,
    TIMEOUT_MS,
    new Error(`it did not respond within ${formatDuration(TIMEOUT_MS)}`),
  );
  try {
    return await Promise.race([readResponses(child), timeout.promise]);
  } finally {
    clearTimeout(timer);
    if (group) killProcessGroup(group);
  }
}

async function readResponses(child: Deno.ChildProcess): Promise<Responses> {
  const firstStderrLine = readLines(child.stderr).next();
  // The write fails if the server has already exited; its stderr then gives the reason.
  child.stdin.getWriter().write(new TextEncoder().encode(MESSAGES)).catch(() => {});
  const responses: Record<string, unknown> = {};
  for await (const line of readLines(child.stdout)) {
    if (!line.startsWith("{")) throw new Error(`it prints "${truncateToLine(line, 120)}", which is not an MCP message`);
    const { id, result = {} } = JSON.parse(line);
    responses[id] = result;
    if (["initialize", "tools/list", "ping"].every((method) => method in responses)) return responses;
  }
  const { value } = await firstStderrLine;
  throw new Error(`it exited with code ${(await child.status).code}${value ? `: ${value}` : ""}`);
}

/** Yields the non-empty lines of `stream`. */
async function* readLines(stream: ReadableStream<Uint8Array<ArrayBuffer>>): AsyncGenerator<string, void> {
  let partialLine = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    const lines = (partialLine + text).split("\n");
    partialLine = lines.pop()!.slice(0, MAX_LINE_LENGTH);
    yield* lines.filter((line) => line.trim());
  }
  if (partialLine) yield partialLine;
}
