import { citeArgument, citeCommand, createHint } from "../base/hints.ts";
import type { EdgeKind } from "../code/graph/edge_kinds.ts";
import type { CallersResult } from "../code/graph/queries/callers.ts";
import type { ImpactResult, ReachedEntry } from "../code/graph/queries/impact.ts";
import type { Direction, NeighborEntry, NeighborsResult } from "../code/graph/queries/neighbors.ts";
import type { PathsResult, StepEntry } from "../code/graph/queries/paths_between.ts";
import type { SymbolsResult } from "../code/graph/queries/symbols.ts";
import type { GraphGaps } from "../services/code/graph_query.ts";
import type { Page } from "../store/lookup.ts";
import { formatList, pluralize, truncateToLine } from "../text/format.ts";
import {
  formatAnnotations,
  formatLocation,
  formatSymbolHeading,
  renderNearestTests,
  renderOccurrences,
  renderPartialNote,
  renderSites,
  renderSource,
  renderSubject,
  renderUnresolved,
} from "./graph_parts.ts";
import { formatNextPageHint, joinLines, joinParagraphs, renderSection } from "./layout.ts";
import type { Style } from "./style.ts";

type GraphResult<Result> = Result & GraphGaps;

const HEADINGS: Record<EdgeKind, Record<Direction, string>> = {
  calls: { in: "Called by", out: "Calls" },
  extends: { in: "Extended by", out: "Extends" },
  implements: { in: "Implemented by", out: "Implements" },
  overrides: { in: "Overridden by", out: "Overrides" },
  references: { in: "Mentioned by", out: "Mentions" },
  imports: { in: "Imported by", out: "Imports" },
};

export function renderSymbols(
  result: GraphResult<SymbolsResult>,
  style: Style,
  page: Partial<Page>,
): string {
  return joinLines(renderDefinitions(result, style, page), renderPartialNote(result, style));
}

function renderDefinitions(
  { symbols, total, source, similar }: SymbolsResult,
  style: Style,
  page: Partial<Page>,
): string {
  if (total === 0) {
    return joinLines(
      `No such definition.${similar.length > 0 ? ` Similar names: ${formatList(similar, 5)}.` : ""}`,
      style.hint(createHint`Look for its name with ${citeCommand("search", { query: "QUERY" })}.`),
    );
  }
  if (source !== null && symbols.length > 0) {
    return joinLines(formatSymbolHeading(symbols[0], style), renderSource(source, symbols[0], style));
  }
  const rows = symbols.map((symbol) => [formatLocation(symbol), symbol.kind, symbol.qualified_name, symbol.text]);
  return joinLines(
    style.renderTable(["LOCATION", "KIND", "NAME", "DECLARATION"], rows),
    formatNextPageHint(style, page, rows.length, total),
  );
}

export function renderCallers(result: GraphResult<CallersResult>, style: Style, page: Partial<Page>): string {
  const { callers, total, other_references } = result;
  const byTarget = Map.groupBy(callers, ({ target, depth }) => result.ambiguous || depth > 1 ? target : "");
  return joinParagraphs(
    renderSubject(result, style),
    total === 0 && (result.unresolved + result.occurrences > 0 ? "No resolved calls found." : "No calls found."),
    ...Array.from(
      byTarget,
      ([target, sites]) =>
        renderSection(
          style,
          target ? `Calls of ${truncateToLine(target)}` : pluralize(total, "call"),
          renderSites(sites, style),
        ),
    ),
    renderNearestTests(result.tests, style),
    renderUnresolved(result, style),
    renderOccurrences(result, style),
    joinLines(
      other_references &&
        style.hint(
          createHint`${pluralize(other_references, "mention")} without a call: add ${citeArgument("kind")} references.`,
        ),
      formatNextPageHint(style, page, callers.length, total),
    ),
  );
}

export function renderNeighbors(result: GraphResult<NeighborsResult>, style: Style, page: Partial<Page>): string {
  const { neighbors, total, counts } = result;
  const groups = Object.entries(HEADINGS).flatMap(([kind, headings]) =>
    Object.entries(headings).flatMap(([direction, heading]) => {
      const group = neighbors.filter((neighbor) => neighbor.kind === kind && neighbor.direction === direction);
      const count = counts[`${direction} ${kind}`];
      const countSuffix = group.length < count ? ` (${group.length} of ${count})` : "";
      return Array.from(
        Map.groupBy(group, ({ of, depth }) => result.ambiguous || depth > 1 ? `${truncateToLine(of)} · ` : ""),
      )
        .map(([of, sites]) =>
          renderSection(style, `${of}${heading}${of ? "" : countSuffix}`, renderNeighborLines(sites, style))
        );
    })
  );
  return joinParagraphs(
    joinLines(renderSubject(result, style), renderSource(result.source, result.candidates[0], style)),
    total === 0 && "No neighbors found.",
    ...groups,
    renderNearestTests(result.tests, style),
    renderUnresolved(result, style),
    renderOccurrences(result, style),
    formatNextPageHint(style, page, neighbors.length, total),
  );
}

/** Renders the source line of a caller, the declaration of a callee, and only the name of other neighbors. */
function renderNeighborLines(neighbors: NeighborEntry[], style: Style): string {
  const [{ kind, direction }] = neighbors;
  if (kind === "imports") {
    return joinLines(
      ...neighbors.map((entry) =>
        (direction === "in" ? formatLocation(entry) : truncateToLine(entry.path)) + formatAnnotations(entry, style)
      ),
    );
  }
  if (direction === "in" && (kind === "calls" || kind === "references")) return renderSites(neighbors, style);
  return renderSites(
    neighbors,
    style,
    ({ name, qualified_name, text }) =>
      kind !== "calls" ? qualified_name : name === qualified_name ? text : `${qualified_name}: ${text}`,
  );
}

export function renderPaths(
  result: GraphResult<PathsResult>,
  style: Style,
): string {
  const { from, to, paths, truncated } = result;
  const formatStep = (step: StepEntry): string => {
    const { reached_by: edge } = step;
    const name = style.colorize("strong", truncateToLine(step.qualified_name));
    const target = step.qualified_name === step.path ? name : `${name} ${formatLocation(step)}`;
    if (!edge) return target;
    const verb = edge.kind === "overrides" ? "dispatches to" : `at line ${edge.line} ${edge.kind}`;
    return `  ${verb} ${target}${formatAnnotations(edge, style)}`;
  };
  return joinParagraphs(
    ...[from, to].filter(({ ambiguous }) => ambiguous).map((end) => renderSubject(end, style)),
    paths.length === 0 && "No path found.",
    ...paths.map((path) => joinLines(...path.map(formatStep))),
    renderUnresolved(result, style),
    renderOccurrences(result, style),
    truncated && style.hint(createHint`The search stopped at its depth limit: raise ${citeArgument("max_depth")}.`),
  );
}

export function renderImpact(result: GraphResult<ImpactResult>, style: Style, page: Partial<Page>): string {
  const { files, total, tests, total_tests } = result;
  const renderReachedEntries = (noun: string, entries: ReachedEntry[], count: number): string => {
    const rows = entries.map((entry) =>
      `${entry.depth} ${formatLocation(entry)} ${
        style.colorize("quiet", `${entry.kind} ${truncateToLine(entry.cause)}`)
      }` +
      formatAnnotations({ resolution: entry.resolution }, style)
    );
    return count === 0
      ? `No ${noun}s reached.`
      : renderSection(style, `${pluralize(count, noun)}, by depth`, joinLines(...rows));
  };
  return joinParagraphs(
    renderSubject(result, style),
    renderReachedEntries("file", files, total),
    renderReachedEntries("test", tests, total_tests),
    renderUnresolved(result, style),
    renderOccurrences(result, style),
    joinLines(
      formatNextPageHint(style, page, Math.max(files.length, tests.length), Math.max(total, total_tests)),
      result.truncated &&
        style.hint(
          createHint`The search stopped at depth ${String(result.depth)}: raise ${
            citeArgument("max_depth")
          } to go further.`,
        ),
    ),
  );
}
