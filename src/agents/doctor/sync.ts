import { quoteShellArgument } from "../../base/command_syntax.ts";
import { formatRelativeTime } from "../../base/time.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { ServiceContext } from "../../services/runtime/service_context.ts";
import { computeSyncStatus } from "../../sync/remote/status.ts";
import { formatList, pluralize, truncateToLine } from "../../text/format.ts";
import { formatConflictName } from "../../views/sync.ts";
import { createErrorFinding, createOkFinding, createWarningFinding, type Diagnosis } from "./findings.ts";

/** Reports what `sync status` does. It does not use the network. */
export async function* diagnoseSync(context: ServiceContext, { project }: ProjectCheckout): AsyncGenerator<Diagnosis> {
  const { enabled, url, synced_at, unsent, error, warning, conflicts, unapproved } = await context
    .read((tx) => computeSyncStatus(tx, project.id));
  if (enabled) {
    const time = synced_at ? formatRelativeTime(synced_at, context.clock.now()) : "never";
    const lastSync = `Last synced with ${truncateToLine(url!, 200)}: ${time}.`;
    yield unsent > 0
      ? createWarningFinding(`${lastSync} Unsent: ${pluralize(unsent, "change")}.`, "Run `istok sync`.")
      : createOkFinding(`${lastSync} Nothing is unsent.`);
  }
  if (error) yield createErrorFinding(`The last sync failed. ${error.message}`, error.hint);
  if (warning) yield createWarningFinding(warning, "`istok sync` clears this notice.");
  if (conflicts.length > 0) {
    yield createWarningFinding(
      `${pluralize(conflicts.length, "conflict")}: ${
        formatList(conflicts.map(formatConflictName).map((name) => `"${name}"`), 3)
      }.`,
      `\`istok sync status\` shows the values; \`istok sync resolve ${
        conflicts[0].id
      } --choose other\` takes the other one.`,
    );
  }
  for (const { name, command } of unapproved) {
    yield createWarningFinding(
      `"${truncateToLine(name, 80)}" came from another machine and does not run until it is approved: ${command}`,
      `If you trust it, run \`istok check approve ${quoteShellArgument(name)}\`.`,
    );
  }
}
