import { sleep } from "../base/time.ts";
import { runSyncLoop } from "../services/runtime/automatic_sync.ts";
import { connectServer } from "./connection.ts";
import type { Settings } from "./tools/settings.ts";
import { StdioTransport } from "./transport.ts";

/** Long enough to kill a command that ignores SIGTERM, and short enough to exit within 2 s of the client. */
const SHUTDOWN_TIMEOUT_MS = 1400;
const PARENT_POLL_INTERVAL_MS = 300;

/** Serves one client on stdin and stdout until it disconnects or `stopSignal` aborts. */
export async function serveMcp(settings: Settings, stopSignal: AbortSignal): Promise<void> {
  const transport = new StdioTransport();
  const mcpConnection = connectServer(settings, transport);
  const syncLoop = new AbortController();
  void runSyncLoop(settings.connection, syncLoop.signal);
  await Promise.race([transport.ended, waitForStopOrParentExit(stopSignal)]);
  syncLoop.abort();
  await Promise.race([mcpConnection.close(), sleep(SHUTDOWN_TIMEOUT_MS)]);
}

/** Resolves when `stopSignal` aborts or the parent exits: an orphan of the parent may keep the pipe open. */
function waitForStopOrParentExit(stopSignal: AbortSignal): Promise<void> {
  const parentPid = Deno.ppid;
  return new Promise((resolve) => {
    if (stopSignal.aborted) resolve();
    stopSignal.addEventListener("abort", () => resolve());
    Deno.unrefTimer(setInterval(() => Deno.ppid !== parentPid && resolve(), PARENT_POLL_INTERVAL_MS));
  });
}
