import type { Clock } from "../../base/clock.ts";
import { formatRelativeTime } from "../../base/time.ts";
import { PLAIN_STYLE, type Style } from "../../views/style.ts";
import { renderMarkdown } from "./markdown.ts";
import { createPainter } from "./output.ts";
import { renderTable } from "./table.ts";

const DEFAULT_WIDTH = 80;
const MAX_TEXT_WIDTH = 100;

/** Returns the style for a terminal: table headers, color, aligned columns and rendered Markdown. */
export function createTerminalStyle(clock: Clock): Style {
  const paint = createPainter(Deno.stdout);
  const width = getTerminalWidth();
  return {
    ...PLAIN_STYLE,
    formatTime: (time) => formatRelativeTime(time, clock.now()),
    reader: "terminal",
    colorize: paint,
    renderTable: (headers, rows) =>
      renderTable(headers.map((header) => header && paint("quiet", header.toUpperCase())), rows, width),
    renderMarkdown: (text, margin = 0) => renderMarkdown(text, paint, Math.min(width, MAX_TEXT_WIDTH) - 4 - margin),
    hint: (text) => paint("quiet", String(text)),
  };
}

function getTerminalWidth(): number {
  try {
    return Deno.consoleSize().columns || DEFAULT_WIDTH;
  } catch {
    return DEFAULT_WIDTH;
  }
}
