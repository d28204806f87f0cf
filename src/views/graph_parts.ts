import { citeCommand, createHint } from "../base/hints.ts";
import type { Entry, Resolution, SiteEntry, SymbolEntry, UnresolvedSummary } from "../code/graph/queries/entries.ts";
import type { ReachedEntry } from "../code/graph/queries/impact.ts";
import type { OccurrenceReason } from "../code/graph/queries/occurrence_lines.ts";
import type { OccurrenceSummary } from "../code/graph/queries/occurrences.ts";
import type { SubjectEntries } from "../code/graph/queries/subject.ts";
import type { GraphGaps } from "../services/code/graph_query.ts";
import { formatList, pluralize, truncateToLine } from "../text/format.ts";
import { indentLines, joinDetails, joinLines, joinParagraphs, type Part, renderSection } from "./layout.ts";
import type { Style } from "./style.ts";

const SOURCE_BYTES = 2500;
const MAX_CANDIDATES_DISPLAYED = 8;
const OCCURRENCE_LABELS: Record<OccurrenceReason, string> = {
  reference: "reference",
  unresolved: "not resolved",
  unparsed: "file not parsed",
  skipped: "file not indexed",
};

export function formatLocation({ path, line }: Entry): string {
  return `${truncateToLine(path)}:${line}`;
}

export function formatSymbolHeading(symbol: SymbolEntry, style: Style): string {
  const { kind, qualified_name, path, line_start, line_end } = symbol;
  return `${kind} ${style.colorize("strong", qualified_name)} ${truncateToLine(path)}:${line_start}-${line_end}`;
}

/** Renders `source` with line numbers, truncated to the complete lines within SOURCE_BYTES. */
export function renderSource(source: string | null, symbol: SymbolEntry | undefined, style: Style): Part {
  if (source === null || !symbol) return undefined;
  let bytes = 0;
  const displayed = source.split("\n").filter((line) => (bytes += line.length + 8) <= SOURCE_BYTES);
  const omittedLineCount = symbol.line_end - symbol.line_start + 1 - displayed.length;
  const numbered = displayed.map((line, index) =>
    `${style.colorize("quiet", String(symbol.line_start + index))} ${line}`.trimEnd()
  );
  return joinLines(
    ...numbered,
    omittedLineCount > 0 && style.colorize("quiet", `… ${pluralize(omittedLineCount, "more line")}`),
  );
}

/** Renders the queried symbol, and the other definitions that match its name. */
export function renderSubject(
  { ambiguous, candidates, candidate_count, namesakes: sameNameSymbols }: SubjectEntries,
  style: Style,
): string {
  const formatSymbolReference = ({ address }: SymbolEntry): string => truncateToLine(address);
  if (!ambiguous) {
    const others = sameNameSymbols.length > 0 &&
      `Not included, with the same name: ${sameNameSymbols.map(formatSymbolReference).join(", ")}`;
    return joinLines(
      candidates.length > 0 && formatSymbolHeading(candidates[0], style),
      others && style.colorize("quiet", others),
    );
  }
  const displayed = candidates.slice(0, MAX_CANDIDATES_DISPLAYED).map((candidate) =>
    `${formatSymbolReference(candidate)} (${candidate.kind}, line ${candidate.line})`
  );
  return joinLines(
    style.colorize("warning", `${candidate_count} definitions have this name. To ask about one, give it as listed:`),
    indentLines(
      joinLines(...displayed, candidate_count > displayed.length && `… ${candidate_count - displayed.length} more`),
    ),
  );
}

interface EdgeAnnotations {
  depth?: number;
  via?: string | null;
  resolution?: Resolution;
}

export function formatAnnotations({ depth = 1, via, resolution }: EdgeAnnotations, style: Style): string {
  const annotations = joinDetails(
    depth > 1 && `depth ${depth}`,
    via && `via ${via}`,
    resolution === "name" && "by name",
  );
  return annotations && style.colorize("quiet", ` (${annotations})`);
}

/** Renders `sites` grouped by file, so that each path appears once. */
export function renderSites<Site extends SiteEntry & EdgeAnnotations>(
  sites: Site[],
  style: Style,
  describeSite: (site: Site) => string = ({ qualified_name, text }) => `${qualified_name}: ${text}`,
): string {
  return joinLines(...Array.from(Map.groupBy(sites, ({ path }) => path), ([path, fileSites]) =>
    joinLines(
      style.colorize("accent", truncateToLine(path)),
      ...fileSites.map((site) =>
        `  ${style.colorize("quiet", String(site.line))} ${describeSite(site)}${formatAnnotations(site, style)}`
      ),
    )));
}

export function renderNearestTests(tests: ReachedEntry[], style: Style): Part {
  return tests.length > 0 &&
    `Nearest tests: ${formatList(tests.map(formatLocation))}${formatAnnotations({ depth: tests[0].depth }, style)}`;
}

export function renderOccurrences(summary: OccurrenceSummary, style: Style): Part {
  const { occurrences, occurrence_sites: sites, occurrences_truncated } = summary;
  const truncationNote = occurrences_truncated && "some files that may contain the name were not read";
  if (occurrences === 0) return truncationNote && style.colorize("quiet", `Incomplete: ${truncationNote}.`);
  return renderSection(
    style,
    joinDetails(
      `The name also appears on ${pluralize(occurrences, "line")}`,
      sites.length < occurrences && `nearest ${sites.length}`,
      truncationNote,
    ),
    renderSites(
      sites,
      style,
      ({ text, reason }) => `${text} ${style.colorize("quiet", `(${OCCURRENCE_LABELS[reason]})`)}`.trimStart(),
    ),
  );
}

/** Renders the counts of references and files that the result may omit. The unresolved count appears even if 0. */
export function renderUnresolved(
  gaps: UnresolvedSummary & GraphGaps & { external?: number },
  style: Style,
): string {
  const { unresolved, unresolved_sites: sites, external, unparsed_files } = gaps;
  const counts = joinDetails(
    pluralize(unresolved, "unresolved reference"),
    external && `${external} to code outside the checkout`,
    unparsed_files && `${pluralize(unparsed_files, "file")} could not be parsed`,
  );
  const heading = joinDetails(counts, sites.length < unresolved && `nearest ${sites.length}`);
  return joinParagraphs(
    renderPartialNote(gaps, style),
    sites.length === 0 ? style.colorize("quiet", counts) : renderSection(style, heading, renderSites(sites, style)),
  );
}

export function renderPartialNote({ pending_files }: GraphGaps, style: Style): Part {
  return pending_files > 0 && joinLines(
    style.colorize(
      "warning",
      `This answer may be incomplete: the graph still lacks ${pluralize(pending_files, "file")}.`,
    ),
    style.hint(createHint`It is being completed in the background; ${citeCommand("index complete")} waits for that.`),
  );
}
