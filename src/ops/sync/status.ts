import { computeSyncStatus } from "../../sync/remote/status.ts";
import { renderSyncStatus } from "../../views/sync.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Show the last sync, what is unsent, the conflicts and the commands that await approval",
  details: "It does not use the network.",
  examples: ["istok sync status"],
  effect: "read",
  listedFor: "supervisor",
  input: {},
  async run(_input, context) {
    const { id } = await context.resolveProject();
    return { status: await context.read((tx) => computeSyncStatus(tx, id)) };
  },
  view: ({ status }, style) => renderSyncStatus(status, style),
});
