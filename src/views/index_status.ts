import { citeCommand, createHint } from "../base/hints.ts";
import { KIB } from "../base/limits.ts";
import type { Explanation } from "../code/index/explanation.ts";
import type { IndexStatus, PathIssue } from "../code/index/status.ts";
import { pluralize, truncateToLine } from "../text/format.ts";
import { indentLines, joinDetails, joinLines, joinParagraphs, renderSection } from "./layout.ts";
import type { Style, Tone } from "./style.ts";

const TONES: Record<IndexStatus["state"], Tone> = {
  missing: "quiet",
  ready: "good",
  partial: "good",
  degraded: "warning",
  failed: "bad",
};
const PATHS_PER_REASON = 8;
const MAX_LISTING_BYTES = 4 * KIB;

export function renderIndexSummary(
  { state, files, symbols, pending_files, skipped, degraded, error }: IndexStatus,
  style: Style,
): string {
  const heading = `Index ${style.colorize(TONES[state], state)}`;
  if (error) return joinLines(`${heading}: ${error.message}`, style.hint(error.hint));
  if (state === "missing") return joinLines(`${heading}.`, style.hint("The next search or claim builds it."));
  const counts = joinDetails(
    pluralize(files, "file"),
    pluralize(symbols, "symbol"),
    skipped.length && `${skipped.length} skipped`,
    degraded.length && `${degraded.length} degraded`,
  );
  return joinLines(
    `${heading}: ${counts}`,
    pending_files > 0 && style.hint(
      createHint`Search and claims work now. ${
        pluralize(pending_files, "file")
      } will be added to the graph in the background; ${citeCommand("index complete")} waits for that.`,
    ),
  );
}

export function renderIndexStatus(status: IndexStatus, style: Style): string {
  const languages = Object.entries(status.languages).sort((a, b) => b[1] - a[1]);
  return joinParagraphs(
    joinLines(
      renderIndexSummary(status, style),
      `Checkout: ${status.checkout}`,
      languages.length && `Languages: ${joinDetails(...languages.map(([language, files]) => `${language} ${files}`))}`,
    ),
    renderSection(style, "Degraded (searchable, but not in the graph)", renderPathsByReason(status.degraded, style)),
    renderSection(style, "Skipped", renderPathsByReason(status.skipped, style)),
    status.degraded.length && style.hint(createHint`${citeCommand("index rebuild")} tries degraded files again.`),
  );
}

/** Renders every path for a pipe, and PATHS_PER_REASON paths per reason for other readers. */
function renderPathsByReason(exceptions: PathIssue<string>[], style: Style): string {
  if (style.reader === "pipe") return style.renderTable([], exceptions.map(({ path, detail }) => [path, detail]));
  const groups = [...Map.groupBy(exceptions, ({ detail }) => detail)];
  const listing = joinLines(...groups.map(([detail, group]) =>
    joinLines(
      `${detail} (${group.length})`,
      ...group.slice(0, PATHS_PER_REASON).map(({ path }) => indentLines(truncateToLine(path))),
      group.length > PATHS_PER_REASON &&
        indentLines(style.colorize("quiet", `and ${group.length - PATHS_PER_REASON} more`)),
    )
  ));
  return joinLines(
    style.truncate(indentLines(listing), MAX_LISTING_BYTES),
    groups.some(([, group]) => group.length > PATHS_PER_REASON) &&
      style.hint(createHint`Ask about any other with ${citeCommand("index status", { explain: "PATH" })}.`),
  );
}

export function renderExplanation({ path, detail }: Explanation): string {
  return `${path || "."}: ${detail}.`;
}
