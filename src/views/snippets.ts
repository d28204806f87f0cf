import type { Snippet } from "../code/ranking/snippets/results.ts";
import { truncateToLine } from "../text/format.ts";
import { joinParagraphs } from "./layout.ts";
import type { Style } from "./style.ts";

/** Renders each snippet as numbered source, under a heading with its location and the reasons for its selection. */
export function renderSnippets(snippets: Snippet[], style: Style): string {
  return joinParagraphs(
    ...snippets.map((snippet) => `${formatSnippetHeading(snippet, style)}\n${renderNumberedSource(snippet, style)}`),
  );
}

export function formatSnippetLocation(
  { path, line_start, line_end }: Pick<Snippet, "path" | "line_start" | "line_end">,
): string {
  return `${path.replaceAll("\n", "\\n")}:${line_start}${line_end > line_start ? `-${line_end}` : ""}`;
}

function formatSnippetHeading(snippet: Snippet, style: Style): string {
  const symbol = snippet.symbol ? ` ${style.colorize("strong", snippet.symbol)}` : "";
  const reasons = style.colorize("quiet", `(${truncateToLine(snippet.reasons.join("; "))})`);
  return `${style.colorize("accent", formatSnippetLocation(snippet))}${symbol} ${reasons}`;
}

function renderNumberedSource({ snippet, line_start, line_end }: Snippet, style: Style): string {
  return snippet.split("\n").map((line, index) => {
    const number = String(line_start + index);
    if (style.reader !== "terminal") return `${number}\t${line}`;
    return `${style.colorize("quiet", number.padStart(String(line_end).length + 2))}  ${line.replaceAll("\t", "    ")}`;
  }).join("\n");
}
