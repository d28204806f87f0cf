import { citeCommand, createHint } from "../base/hints.ts";
import type { SyncSummary } from "../services/sync/session.ts";
import type { Conflict } from "../sync/merge/conflict_list.ts";
import type { SyncStatus } from "../sync/remote/status.ts";
import { pluralize, truncateToLine } from "../text/format.ts";
import { indentLines, joinLines, joinParagraphs, renderSection, renderWarnings } from "./layout.ts";
import type { Style } from "./style.ts";

const MAX_ROWS_DISPLAYED = 20;

export function renderSyncStatus(status: SyncStatus, style: Style): string {
  const { enabled, url, ref, machine, synced_at, unsent, error, warning } = status;
  return joinParagraphs(
    enabled
      ? joinLines(
        `Sync is on, through ${ref} at ${truncateToLine(url!)}, as ${truncateToLine(machine)}.`,
        `Last sync: ${synced_at ? style.formatTime(synced_at) : "never"}`,
        `Unsent: ${unsent > 0 ? pluralize(unsent, "change") : "nothing"}`,
        error && `${style.colorize("bad", "The last attempt failed:")} ${error.message} ${error.hint}`,
        renderWarnings(style, warning ? [warning] : []),
      )
      : joinLines("Sync is off.", style.hint(createHint`Share this project with ${citeCommand("sync enable")}.`)),
    renderPendingDecisions(status, style),
  );
}

export function renderSyncSummary(
  { sent, received, renumbered, warnings, status }: SyncSummary & { status: SyncStatus },
  style: Style,
): string {
  const renumberings = renumbered.slice(0, MAX_ROWS_DISPLAYED)
    .map(({ from, to, title }) => `#${from} → #${to} ${truncateToLine(title, 80)}`);
  const omittedCount = renumbered.length - renumberings.length;
  return joinParagraphs(
    `Sent ${pluralize(sent, "change")} and received ${received}, through ${status.ref} at ${
      truncateToLine(status.url!)
    }.`,
    renderSection(
      style,
      "Renumbered",
      indentLines(joinLines(...renumberings, omittedCount && `and ${omittedCount} more`)),
    ),
    renderWarnings(style, warnings),
    renderPendingDecisions(status, style),
  );
}

export function formatConflictName({ subject, field }: Conflict): string {
  return truncateToLine(`${subject}, ${field}`);
}

function renderPendingDecisions({ conflicts, unapproved }: SyncStatus, style: Style): string {
  const omittedCount = Math.max(0, conflicts.length - MAX_ROWS_DISPLAYED);
  const conflictRows = conflicts.slice(0, MAX_ROWS_DISPLAYED).map((conflict) => renderConflict(conflict, style));
  return joinParagraphs(
    conflicts.length > 0 && joinLines(
      renderSection(
        style,
        "Conflicts",
        indentLines(joinLines(...conflictRows, omittedCount && `and ${omittedCount} more`)),
      ),
      style.hint(
        createHint`Take the other value with ${
          citeCommand("sync resolve", { id: conflicts[0].id, choose: "other" })
        }, or keep the current one with ${citeCommand("sync resolve", { id: conflicts[0].id, choose: "current" })}.`,
      ),
    ),
    // Commands are never truncated: approving one is consent to all of it.
    unapproved.length > 0 && joinLines(
      renderSection(
        style,
        "Commands from other machines, which do not run until approved",
        indentLines(joinLines(...unapproved.map(({ name, command }) => `${truncateToLine(name)}: ${command}`))),
      ),
      style.hint(createHint`Allow one with ${citeCommand("check approve", { name: unapproved[0].name })}.`),
    ),
  );
}

function renderConflict(conflict: Conflict, style: Style): string {
  const { id, value, other_value, other_machine, reason } = conflict;
  return joinLines(
    `${style.colorize("accent", id)} ${formatConflictName(conflict)}`,
    indentLines(joinLines(
      reason && truncateToLine(reason),
      `current: ${truncateToLine(value, 200)}`,
      `other${other_machine ? ` (from ${truncateToLine(other_machine, 80)})` : ""}: ${
        truncateToLine(other_value, 200)
      }`,
    )),
  );
}
