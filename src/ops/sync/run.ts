import { computeSyncStatus } from "../../sync/remote/status.ts";
import { syncInBackground } from "../../services/sync/background.ts";
import { getCommandSession, REQUEST_SESSION, syncProject } from "../../services/sync/synchronize.ts";
import { renderSyncSummary } from "../../views/sync.ts";
import { enumField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Send this machine's changes to the remote, and merge those of the others",
  details: "Writes are also pushed in the background, and a running MCP server or web UI pulls by itself.",
  examples: ["istok sync"],
  effect: "write",
  listedFor: "supervisor",
  input: {
    background: enumField(
      "Never prompt or print, and sync all the synced projects, or those with something to push",
      ["all", "push"],
    ),
  },
  async run({ background }, context) {
    if (background && context.frontEnd === "cli") {
      await syncInBackground(context, background === "push");
      return undefined;
    }
    const { id } = await context.resolveProject();
    const summary = await syncProject(
      context,
      id,
      context.frontEnd === "cli" ? getCommandSession(context) : REQUEST_SESSION,
    );
    const status = await context.read((tx) => computeSyncStatus(tx, id));
    return { ...summary, conflicts: status.conflicts, status };
  },
  view: (result, style) => renderSyncSummary(result!, style),
});
