import { formatBytes, pluralize } from "../../text/format.ts";
import { indentLines, joinLines } from "../../views/layout.ts";
import { renderWorktreeCleanup } from "../../views/merge.ts";
import { DRY_RUN } from "../fields/data.ts";
import { durationField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Free the space of merged worktrees, scratch checkouts, stale indexes and old logs",
  details:
    "Logs are removed only on request. Tasks, history, evidence, diffs, artifacts and the end of each command's output always stay.",
  examples: ["istok gc", "istok gc --logs-older-than 90d --dry-run"],
  effect: "destroy",
  frontEnds: ["cli"],
  input: {
    logs_older_than: durationField("Also remove the logs of runs that ended this long ago, such as 90d", {
      maxDays: 36500,
      aliases: ["logs", "older_than"],
    }),
    dry_run: DRY_RUN,
  },
  async run({ logs_older_than: age, dry_run = false }, context) {
    const { collectGarbage } = await import("../../services/data/gc.ts");
    return { dry_run, ...await collectGarbage(context, age, dry_run) };
  },
  view(
    {
      dry_run,
      indexes: { checkouts },
      logs,
      content,
      scratch_checkouts: scratch,
      worktrees,
      mirrors,
      manifests,
      bytes,
    },
  ) {
    const worktreeText = renderWorktreeCleanup(worktrees, dry_run);
    if (bytes + checkouts.length + logs.count === 0) return worktreeText || "There is nothing to free.";
    return joinLines(
      `${dry_run ? "Would free at least" : "Freed"} ${formatBytes(bytes)}.`,
      ...checkouts.map((checkout) => indentLines(`The index of ${checkout}, which is gone`)),
      scratch.count && indentLines(`${pluralize(scratch.count, "scratch checkout")} (${formatBytes(scratch.bytes)})`),
      content.count &&
        indentLines(`${pluralize(content.count, "file")} that no diff needs (${formatBytes(content.bytes)})`),
      mirrors.bytes && indentLines(`Unused downloads of sync (${formatBytes(mirrors.bytes)})`),
      manifests.bytes && indentLines(`File listings of completed tasks (${formatBytes(manifests.bytes)})`),
      logs.count && indentLines(`${pluralize(logs.count, "log")} (${formatBytes(logs.bytes)})`),
      worktreeText,
    );
  },
});
