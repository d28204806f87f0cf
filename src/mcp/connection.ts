import {
  CLIENT_INFO_META_KEY,
  type Implementation,
  type ListToolsResult,
  Server,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { sleep } from "../base/time.ts";
import { VERSION } from "../system/runtime.ts";
import { scheduleIdleGc } from "./idle_gc.ts";
import { INSTRUCTIONS } from "./instructions.ts";
import { withProgress } from "./progress.ts";
import { createRootsLoader } from "./roots.ts";
import { Session } from "./session.ts";
import { readCoreIndex } from "./tools/core_index.ts";
import type { Settings } from "./tools/settings.ts";

export interface McpConnection {
  /** Terminates running commands. Other calls still get responses: a client may close its pipe after sending them. */
  close(): Promise<void>;
}

/** Serves MCP on `transport`, in the protocol revision that the client's first request selects. */
export function connectServer(settings: Settings, transport: Transport): McpConnection {
  const pendingResponses = new Set<Promise<unknown>>();
  /** Loaded by the first tool call: most conversations list the tools, and many never call one. */
  let session: Promise<Session> | undefined;
  const trackResponse = <Result>(response: Promise<Result>): Promise<Result> => {
    pendingResponses.add(response);
    return response.finally(() => {
      pendingResponses.delete(response);
      scheduleIdleGc();
    });
  };

  // The SDK calls this again if the client sends `initialize` after `server/discover`.
  const createServer = ({ era }: { era: "legacy" | "modern" }): Server => {
    const server = new Server({ name: "istok", version: VERSION }, {
      capabilities: { tools: {} },
      instructions: INSTRUCTIONS,
    });
    // Revision 2026-07-28 ("modern") has no sessions and deprecates roots.
    const isShared = era === "modern";
    const loadRoots = isShared ? () => Promise.resolve([]) : createRootsLoader(server);
    const loadSession = (): Promise<Session> =>
      session ??= import("./session.ts").then(({ Session }) => Session.create(settings, { isShared, loadRoots }));

    // `istok doctor` sends this ping to find out which database an agent's server command uses.
    server.setRequestHandler(
      "ping",
      ({ params }) =>
        params?._meta?.ask === "database" ? { _meta: { database: settings.connection.paths.database } } : {},
    );
    server.setRequestHandler("tools/list", () => trackResponse(loadToolList(settings)));
    server.setRequestHandler("tools/call", ({ params: { name, arguments: input = {} } }, { mcpReq }) => {
      const envelope: { [CLIENT_INFO_META_KEY]?: Implementation } = mcpReq.envelope ?? {};
      const clientName = (envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name;
      const call = { name, input, clientName };
      return trackResponse(withProgress(mcpReq, async (request) => (await loadSession()).callTool(call, request)));
    });
    return server;
  };
  const stdioServer = serveStdio(createServer, { transport });

  return {
    async close(): Promise<void> {
      // The SDK dispatches each request, and sends each response, asynchronously.
      await sleep(0);
      await (await session)?.terminateCommands();
      await Promise.allSettled(pendingResponses);
      await sleep(0);
      await stdioServer.close();
    },
  };
}

async function loadToolList(settings: Settings): Promise<ListToolsResult> {
  return { tools: readCoreIndex(settings)?.definitions ?? await (await import("./tool_list.ts")).listTools(settings) };
}
