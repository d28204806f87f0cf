import { repairRemote } from "../../services/sync/repair.ts";
import { getCommandSession } from "../../services/sync/synchronize.ts";
import { requireRemoteState } from "../../sync/remote/remote_state.ts";
import { computeSyncStatus } from "../../sync/remote/status.ts";
import { renderSyncSummary } from "../../views/sync.ts";
import { requireConfirmation } from "../framework/confirmation.ts";
import { booleanField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Replace a deleted or damaged sync ref with this machine's data",
  details: "What is intact on the remote is merged first. The other machines then send again whatever the ref lacks.",
  examples: ["istok sync repair --yes"],
  effect: "destroy",
  role: "admin",
  frontEnds: ["cli"],
  input: { yes: booleanField("Do not ask for confirmation") },
  async run(input, context) {
    const { id } = await context.resolveProject();
    const { ref, url } = await context.read((tx) => requireRemoteState(tx, id));
    requireConfirmation(input.yes, `This replaces ${ref} at ${url}, with all of its history, by a forced push.`);
    const summary = await repairRemote(context, id, getCommandSession(context));
    return { ...summary, status: await context.read((tx) => computeSyncStatus(tx, id)) };
  },
  view: renderSyncSummary,
});
