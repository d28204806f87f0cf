import { enableSync, resolveSyncTarget } from "../../services/sync/setup.ts";
import { getCommandSession } from "../../services/sync/synchronize.ts";
import { computeSyncStatus } from "../../sync/remote/status.ts";
import { joinLines } from "../../views/layout.ts";
import { renderSyncSummary } from "../../views/sync.ts";
import { requireConfirmation } from "../framework/confirmation.ts";
import { booleanField, lineField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

const PUBLISHED = "tasks and their history, runs with their evidence and machine name, reviews, checks, settings, " +
  "context and knowledge";
const WITHHELD = "Private items, secrets, logs, artifacts, snapshots, diffs and local paths stay on this machine.";

export default defineOperation({
  summary: "Share the project through a git remote, or join the one that is shared there",
  details: `It publishes ${PUBLISHED}. ${WITHHELD} It asks first.`,
  examples: ["istok sync enable --yes", "istok sync enable origin --branch istok-sync --yes"],
  effect: "write",
  role: "admin",
  frontEnds: ["cli"],
  input: {
    remote: lineField("A git remote's name or a URL; the default is origin", { isMasked: false, positional: "REMOTE" }),
    branch: lineField("Use this branch, for a host that rejects refs/istok/*"),
    yes: booleanField("Do not ask for confirmation"),
  },
  async run(input, context) {
    const { project, checkout } = await context.resolveCheckout();
    const target = await resolveSyncTarget(project.root ?? checkout, input, context.options.cwd);
    requireConfirmation(
      input.yes,
      joinLines(
        `This publishes project "${project.name}" to ${target.ref} at ${target.url}, now and after each change: ${PUBLISHED}.`,
        `Anyone who can read that repository can read them. ${WITHHELD}`,
      ),
    );
    const summary = await enableSync(context, project.id, target, getCommandSession(context));
    const status = await context.read((tx) => computeSyncStatus(tx, project.id));
    return { ...summary, conflicts: status.conflicts, status };
  },
  view: (result, style) => joinLines(`Sync is on. It publishes ${PUBLISHED}.`, renderSyncSummary(result, style)),
});
