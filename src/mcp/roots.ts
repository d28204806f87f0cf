import type { Server } from "@modelcontextprotocol/server";

const LIST_ROOTS_TIMEOUT_MS = 3000;

/** Returns a function that requests the client's roots lazily and caches them until the client reports a change. */
export function createRootsLoader(server: Server): () => Promise<string[]> {
  let cachedRoots: Promise<string[]> | undefined;
  server.setNotificationHandler("notifications/roots/list_changed", () => {
    cachedRoots = undefined;
  });
  const requestRoots = async (): Promise<string[]> => {
    if (!server.getClientCapabilities()?.roots) return [];
    const [{ roots }, { fileURLToPath }] = await Promise.all([
      server.listRoots(undefined, { timeout: LIST_ROOTS_TIMEOUT_MS }),
      import("node:url"),
    ]);
    return roots.map(({ uri }) => fileURLToPath(uri));
  };
  // Without roots, the agent is asked to pass `dir`, which always works.
  return () => cachedRoots ??= requestRoots().catch(() => []);
}
