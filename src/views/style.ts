import { Hint, type HintText } from "../base/hints.ts";
import { escapeControlCharacters, truncateToLine } from "../text/format.ts";

export type Tone = "strong" | "quiet" | "good" | "bad" | "warning" | "accent";

/** The text formatting for one kind of reader. Each operation has one view, written against this interface. */
export interface Style {
  reader: "terminal" | "pipe" | "model";
  colorize(tone: Tone, text: string): string;
  formatTime(time: string): string;
  /** Renders aligned columns under `headers` for a terminal, and only `rows` for a pipe. Cells are single lines. */
  renderTable(headers: string[], rows: string[][]): string;
  /** `margin` is the number of columns by which the caller will indent the result, beyond a section's indentation. */
  renderMarkdown(text: string, margin?: number): string;
  /** For a model, truncates `text` to `bytes` and cites `fullTextCommand`. Other readers get the full text. */
  truncate(text: string, bytes: number, fullTextCommand?: HintText): string;
  /**
   * Formats a next-step hint. A model gets the commands that it cites as tool calls.
   * In a pipe, writes the hint to stderr and returns "".
   */
  hint(text: HintText): string;
}

/** The base style that the other styles extend. */
export const PLAIN_STYLE: Style = {
  reader: "pipe",
  colorize: (_tone, text) => text,
  formatTime: (time) => time,
  renderTable: (_headers, rows) => rows.map((row) => row.map((cell) => truncateToLine(cell)).join("\t")).join("\n"),
  renderMarkdown: (text) => text.trim(),
  truncate: (text) => text,
  hint: String,
};

/** The part of an operation that renders its result. */
interface Renderable {
  view(result: unknown, style: Style, input: Record<string, unknown>): string;
}

/** Calls `operation.view` with control characters escaped in every string of `result` and `input`. */
export function renderResult(
  operation: Renderable,
  result: unknown,
  style: Style,
  input: Record<string, unknown>,
): string {
  return operation.view(escapeStringsDeep(result), style, escapeStringsDeep(input));
}

function escapeStringsDeep<Value>(value: Value): Value {
  if (typeof value === "string") return escapeControlCharacters(value) as Value;
  if (Array.isArray(value)) return value.map(escapeStringsDeep) as Value;
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Hint) return new Hint(escapeStringsDeep(value.parts)) as Value;
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[escapeControlCharacters(key)] = escapeStringsDeep(value[key]);
  return copy as Value;
}
