import { quoteShellArgument } from "../base/command_syntax.ts";
import { Hint } from "../base/hints.ts";
import { TRACKER_NAMES } from "../importers/tracker.ts";
import type { Counts, Format, ImportReport } from "../sync/input/report.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import { formatCounts } from "./counts.ts";
import { indentLines, joinLines, joinParagraphs, type Part, renderSection, renderWarnings } from "./layout.ts";
import type { Style } from "./style.ts";

const SOURCES: Record<Format, string> = { bundle: "a bundle", evidence: "CI", ...TRACKER_NAMES };
const MAX_ROWS_DISPLAYED = 20;

export function renderImportReport(report: ImportReport & { dry_run: boolean }, style: Style): string {
  const { dry_run, format, projects, kept_in_notes, renumbered, conflicts, checks, runs, warnings } = report;
  const formatLabeledLine = (label: string, text: string): Part => text && indentLines(`${label}: ${text}`);
  const renderRows = (heading: string, rows: string[]): string =>
    renderSection(style, heading, indentLines(joinLines(...rows)));
  const unbound = dry_run ? [] : projects.filter(({ root }) => !root);
  const target = projects.length > 0 ? ` into ${formatList(projects.map(({ name }) => truncateToLine(name)))}` : "";
  return joinParagraphs(
    joinLines(
      `${dry_run ? "Would import" : "Imported"} from ${SOURCES[format]}${target}.`,
      formatLabeledLine("Added", formatCounts(report.added) || "nothing"),
      formatLabeledLine("Updated", formatCounts(report.updated)),
      formatLabeledLine("Already here", formatCounts(report.unchanged)),
      formatLabeledLine("Skipped", formatCounts(report.skipped)),
      formatLabeledLine("Fields kept in the notes", formatCountsByName(kept_in_notes.fields)),
      formatLabeledLine("Links kept in the notes", formatCountsByName(kept_in_notes.links)),
      formatLabeledLine("Attached to runs of", formatList([...new Set(runs.map(({ task }) => `#${task}`))])),
    ),
    renderRows(
      "Renumbered",
      truncateRows(renumbered.map(({ from, to, title }) => `#${from} → #${to} ${truncateToLine(title, 80)}`)),
    ),
    renderRows(
      "Conflicts, which `istok sync status` lists until they are resolved",
      truncateRows(
        conflicts.map(({ subject, field, local, incoming }) =>
          truncateToLine(`${subject}, ${field}: "${local}" is in effect, and "${incoming}" is kept`)
        ),
      ),
    ),
    // This list is never truncated: approving a check is consent to all of its command.
    renderRows(
      "Required checks, which run once `istok check approve NAME` allows them",
      checks.map(({ project, name, command }) => `${truncateToLine(`${project}, ${name}`)}: ${command}`),
    ),
    renderWarnings(
      style,
      truncateRows(warnings.map((warning) => warning instanceof Hint ? warning : truncateToLine(warning))),
    ),
    joinLines(
      ...unbound.map(({ name }) =>
        `${truncateToLine(name)} has no directory yet. In its repository, run: istok project rebind ${
          quoteShellArgument(name)
        }`
      ),
    ),
    dry_run && "This was a dry run: nothing was changed.",
  );
}

function formatCountsByName(counts: Counts): string {
  const sorted = Object.entries(counts).sort(([, a], [, b]) => b - a);
  return formatList(sorted.map(([name, count]) => `${truncateToLine(name, 40)} (${count})`), MAX_ROWS_DISPLAYED);
}

function truncateRows<Row>(rows: Row[]): (Row | string)[] {
  const omittedCount = rows.length - MAX_ROWS_DISPLAYED;
  return omittedCount > 0
    ? [
      ...rows.slice(0, MAX_ROWS_DISPLAYED),
      `${omittedCount} more are in the report that --json gives.`,
    ]
    : rows;
}
