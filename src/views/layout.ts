import { citeArgument, createHint, type HintText } from "../base/hints.ts";
import type { Page } from "../store/lookup.ts";
import type { Style } from "./style.ts";

/** A part of a view. Falsy parts are omitted. */
export type Part = string | false | 0 | null | undefined;

export function joinLines(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n");
}

export function joinParagraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Joins the truthy `parts` on one line, separated by " · ". */
export function joinDetails(...parts: Part[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** Renders `heading` above `body`. Returns "" if `body` is empty. */
export function renderSection(style: Style, heading: string, body: Part): string {
  return body ? `${style.colorize("strong", style.reader === "terminal" ? heading : `${heading}:`)}\n${body}` : "";
}

/** Renders a section whose `body` is indented in a terminal. */
export function renderIndentedSection(style: Style, heading: string, body: Part): string {
  return renderSection(style, heading, body && style.reader === "terminal" ? indentLines(body) : body);
}

export function indentLines(text: string, margin: string = "  "): string {
  return text.replace(/^(?=.)/gm, margin);
}

export function renderWarnings(style: Style, warnings: HintText[]): string {
  const formattedWarnings = style.reader === "model" ? warnings.map((warning) => style.hint(warning)) : warnings;
  return joinLines(...formattedWarnings.map((warning) => `${style.colorize("warning", "Warning:")} ${warning}`));
}

/** Returns a hint with the offset of the next page, or "" on the last page. */
export function formatNextPageHint(style: Style, page: Partial<Page>, displayedCount: number, total: number): string {
  const nextOffset = (page.offset ?? 0) + displayedCount;
  return nextOffset < total
    ? style.hint(createHint`${total - nextOffset} more of ${total}: repeat with ${citeArgument("offset", nextOffset)}.`)
    : "";
}
