import { getErrorMessage, IstokError } from "../base/errors.ts";
import {
  createOperationContext,
  type OperationContext,
  type OperationContextOptions,
} from "../ops/framework/operation_context.ts";
import { runSyncLoop } from "../services/runtime/automatic_sync.ts";
import { getUiDirectory } from "../system/runtime.ts";
import { createApp } from "./app.ts";
import { ChangeFeed } from "./changes.ts";
import { formatOrigin, HOSTNAME, identifyPortOwner } from "./identity.ts";
import { loadToken } from "./token.ts";

export interface WebUi {
  port: number;
  origin: string;
  token: string;
  /** Resolves when the server stops. Undefined if another process already serves this database on the port. */
  finished?: Promise<void>;
}

export type ServerOptions = Pick<OperationContextOptions, "connection" | "actor"> & {
  port: number;
  signal: AbortSignal;
};

/** Serves the UI until the signal aborts. */
export async function serveUi(options: ServerOptions): Promise<WebUi> {
  // Open the database first, so that an unusable one is reported in the terminal before the token file is written.
  await options.connection.open();
  const token = loadToken(options.connection.paths.uiToken);
  try {
    const { addr: { port }, finished } = startServer(options);
    void runSyncLoop(options.connection, options.signal);
    return { port, origin: formatOrigin(port), token, finished };
  } catch (error) {
    const { port } = options;
    if (!(error instanceof Deno.errors.AddrInUse)) throw createPortError(port, getErrorMessage(error));
    const portOwner = await identifyPortOwner(port, token);
    if (portOwner === "ours") return { port, origin: formatOrigin(port), token };
    const ownerDescription = portOwner === "stranger" ? "another program" : "an Istok UI that serves another database";
    throw createPortError(port, `it is already in use, taken by ${ownerDescription}`);
  }
}

function startServer({ connection, actor, port, signal }: ServerOptions): Deno.HttpServer<Deno.NetAddr> {
  const createContext = (project?: string): OperationContext =>
    createOperationContext({ connection, actor, project, signal, frontEnd: "http", role: "admin", cwd: "/" });
  const changes = new ChangeFeed(createContext);
  const app = createApp({ assetDirectory: getUiDirectory(), changes, createContext, getPort: () => server.addr.port });
  // This variable overrides the listen address, and could expose the server to the network.
  Deno.env.delete("DENO_SERVE_ADDRESS");
  signal.addEventListener("abort", () => changes.close());
  const server: Deno.HttpServer<Deno.NetAddr> = Deno.serve(
    { hostname: HOSTNAME, port, signal, onListen() {} },
    app.fetch,
  );
  return server;
}

function createPortError(port: number, cause: string): IstokError {
  const hint = `Choose another with \`istok ui --port ${port === 7800 ? 7900 : 7800}\`; --port 0 takes any free one.`;
  return new IstokError("invalid_argument", `Cannot listen on port ${port}: ${cause}.`, hint, { port });
}
