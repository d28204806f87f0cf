import { disableSync } from "../../services/sync/setup.ts";
import { computeSyncStatus } from "../../sync/remote/status.ts";
import { pluralize } from "../../text/format.ts";
import { joinLines } from "../../views/layout.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Stop syncing the project on this machine",
  details: "Nothing is deleted, here or on the remote. Enabling it again merges what happened meanwhile.",
  examples: ["istok sync disable"],
  effect: "write",
  role: "admin",
  frontEnds: ["cli"],
  input: {},
  async run(_input, context) {
    const { id } = await context.resolveProject();
    const { unsent } = await context.read((tx) => computeSyncStatus(tx, id));
    await disableSync(context, id);
    return { unsent, status: await context.read((tx) => computeSyncStatus(tx, id)) };
  },
  view: ({ unsent }) =>
    joinLines(
      "Sync is off. The remote keeps what it has.",
      unsent > 0 && `It does not have ${pluralize(unsent, "change")} of this machine.`,
    ),
});
