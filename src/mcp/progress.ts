import type { ServerContext } from "@modelcontextprotocol/server";
import { formatDuration } from "../base/time.ts";
import type { PendingRequest } from "./job.ts";

const MIN_INTERVAL_MS = 250;
const HEARTBEAT_MS = 5000;

/** Runs `work`. If the request has a progress token, sends progress notifications and a periodic heartbeat. */
export async function withProgress<Result>(
  { signal, _meta, notify }: ServerContext["mcpReq"],
  work: (pendingRequest: PendingRequest) => Promise<Result>,
): Promise<Result> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work({ signal });
  const startedAt = performance.now();
  let sentAt = -Infinity;
  let notificationCount = 0;
  let lastMessage = "Working";
  const sendProgress = (message: string): void => {
    if (performance.now() - sentAt < MIN_INTERVAL_MS) return;
    sentAt = performance.now();
    // `progress` must increase with every notification, and the counts of successive steps do not.
    notify({
      method: "notifications/progress",
      params: { progressToken, progress: ++notificationCount, message },
    });
  };
  const heartbeat = setInterval(
    () => sendProgress(`${lastMessage} (${formatDuration(performance.now() - startedAt)})`),
    HEARTBEAT_MS,
  );
  try {
    return await work({ signal, reportProgress: (message) => sendProgress(lastMessage = message) });
  } finally {
    clearInterval(heartbeat);
  }
}
